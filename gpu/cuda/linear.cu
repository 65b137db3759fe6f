#include "gpu/common/linear_descent.hpp"
#include "gpu/cuda/blocks.cuh"
#include "gpu/cuda/linear.hpp"

namespace lexatlas::cuda {
namespace {

/// All that is rows x columns, as a kernel's argument.
struct Examples {
    const float* signed_costs;
    float* slacks;
    float* anchors;  ///< b. Null for the squared hinge.
    /// In turn y a, and X times the direction.
    float* work;

    [[nodiscard]] __device__ float sign(std::size_t at) const {
        return copysignf(1, signed_costs[at]);
    }
    [[nodiscard]] __device__ float cost(std::size_t at) const { return fabsf(signed_costs[at]); }
    [[nodiscard]] __device__ float alpha(std::size_t at, float slack) const {
        const float pull = 2 * cost(at) * slack;
        return anchors ? fminf(fmaxf(anchors[at] + pull, 0), cost(at)) : fmaxf(pull, 0);
    }
};

struct Preconditioner {
    const float* squares;
    const ColumnControl* controls;

    __device__ float operator()(Cell cell) const {
        return 1 / (1 + 0.04F * controls[cell.column].cost * squares[cell.row]);
    }
};

/// Up to 128 columns of a task, with the passes that `descend` asks for.
class LinearBlock {
public:
    LinearBlock(LinearData& data, const LinearTask& task, std::span<const LinearColumn> columns,
                std::size_t width, const Array<float>& squares)
        : data_(data),
          gpu_(data.gpu),
          task_(task),
          count_(columns.size()),
          width_(width),
          squares_(squares),
          signed_costs_(data.signed_costs(columns, width)),
          slacks_(gpu_, signed_costs_.size()),
          anchors_(zeros<float>(gpu_, task.loss == Loss::hinge ? slacks_.size() : 0)),
          work_(zeros<float>(gpu_, slacks_.size())),
          weights_(zeros<float>(gpu_, data.features() * width)),
          direction_(zeros<float>(gpu_, weights_.size())),
          gradient_(zeros<float>(gpu_, weights_.size())),
          last_gradient_(gpu_, weights_.size()),
          controls_(controls_for(columns, width)),
          device_controls_(gpu_, width) {}

    void solve(LinearFit& fit) {
        start();
        descend(*this, controls_, count_, task_, fit);
        fit.blocks.push_back(sparsify(gpu_, weights_, width_, count_, task_.negligible));
    }

    /// From the best bias alone, at which most rows of a small class's column have almost no loss.
    void start() {
        const auto totals = column_sums<2>(gpu_, data_.rows(), width_,
                                           [e = examples()] __device__(Cell cell, double* sums) {
                                               sums[0] += e.signed_costs[cell.at];
                                               sums[1] += e.cost(cell.at);
                                           });
        std::vector<float> biases;
        biases.reserve(width_);
        for (const auto& [balance, total] : totals)
            biases.push_back(static_cast<float>(balance / (total + 0.5)));
        const std::size_t bias_row = (data_.features() - 1) * width_;
        weights_.upload(biases, bias_row);
        for_each_cell(data_.rows(), width_,
                      [e = examples(), bias = weights_.data() + bias_row] __device__(Cell cell) {
                          e.slacks[cell.at] = 1 - e.sign(cell.at) * bias[cell.column];
                      });
    }

    /// Leaves y a in `work_`.
    std::vector<std::array<double, 2>> move_rows() {
        device_controls_.upload(controls_);
        return column_sums<2>(gpu_, data_.rows(), width_,
                              [e = examples(), controls = device_controls_.data()] __device__(
                                  Cell cell, double* sums) {
                                  const std::size_t at = cell.at;
                                  const float slack = e.slacks[at] -=
                                      controls[cell.column].distance * e.sign(at) * e.work[at];
                                  if (e.anchors && controls[cell.column].reanchor)
                                      e.anchors[at] = e.alpha(at, slack);
                                  const float alpha = e.alpha(at, slack);
                                  const float loss =
                                      e.cost(at) * fmaxf(slack, 0) * (e.anchors ? 1 : slack);
                                  e.work[at] = alpha * e.sign(at);
                                  sums[0] += loss;
                                  sums[1] += e.anchors ? loss - alpha * slack : 0;
                              });
    }

    std::vector<std::array<double, 4>> move_weights() {
        std::swap(gradient_, last_gradient_);
        data_.backward.multiply(work_.data(), width_, gradient_.data());
        return column_sums<4>(gpu_, data_.features(), width_,
                              [w = weights_.data(), d = direction_.data(), g = gradient_.data(),
                               last = last_gradient_.data(), controls = device_controls_.data(),
                               scale = preconditioner()] __device__(Cell cell, double* sums) {
                                  const float weight = w[cell.at] +=
                                      controls[cell.column].distance * d[cell.at];
                                  const float gradient = g[cell.at] = weight - g[cell.at];
                                  sums[0] += weight * weight;
                                  sums[1] += gradient * gradient;
                                  sums[2] += gradient * gradient * scale(cell);
                                  sums[3] += gradient * last[cell.at] * scale(cell);
                              });
    }

    /// Leaves X d in `work_`.
    std::vector<std::array<double, 2>> turn() {
        device_controls_.upload(controls_);
        auto lines = column_sums<2>(gpu_, data_.features(), width_,
                                    [w = weights_.data(), d = direction_.data(),
                                     g = gradient_.data(), controls = device_controls_.data(),
                                     scale = preconditioner()] __device__(Cell cell, double* sums) {
                                        const float direction = d[cell.at] =
                                            controls[cell.column].momentum * d[cell.at] -
                                            g[cell.at] * scale(cell);
                                        sums[0] += w[cell.at] * direction;
                                        sums[1] += direction * direction;
                                    });
        data_.forward.multiply(direction_.data(), width_, work_.data());
        return lines;
    }

    std::vector<std::array<double, 2>> probe_line() {
        device_controls_.upload(controls_);
        return column_sums<2>(
            gpu_, data_.rows(), width_,
            [e = examples(), controls = device_controls_.data()] __device__(Cell cell,
                                                                            double* sums) {
                const float change = e.sign(cell.at) * e.work[cell.at];
                const float alpha =
                    e.alpha(cell.at, e.slacks[cell.at] - controls[cell.column].distance * change);
                const bool curved = alpha > 0 && (!e.anchors || alpha < e.cost(cell.at));
                sums[0] -= alpha * change;
                sums[1] += curved ? 2 * e.cost(cell.at) * change * change : 0;
            });
    }

private:
    [[nodiscard]] Preconditioner preconditioner() const {
        return {.squares = squares_.data(), .controls = device_controls_.data()};
    }
    [[nodiscard]] Examples examples() const {
        return {.signed_costs = signed_costs_.data(),
                .slacks = slacks_.data(),
                .anchors = anchors_.data(),
                .work = work_.data()};
    }

    LinearData& data_;
    Gpu& gpu_;
    const LinearTask& task_;
    std::size_t count_;
    std::size_t width_;
    const Array<float>& squares_;
    Array<float> signed_costs_;
    Array<float> slacks_;
    Array<float> anchors_;
    Array<float> work_;
    Array<float> weights_;
    Array<float> direction_;
    Array<float> gradient_;
    Array<float> last_gradient_;
    std::vector<ColumnControl> controls_;
    Array<ColumnControl> device_controls_;
};

/// One block per feature: the weighted sum of its squares.
__global__ void sum_squares(MatrixView postings, const float* weights, float* squares) {
    __shared__ float partial[block_warps];
    float sum = 0;
    for (auto at = postings.offsets[blockIdx.x] + threadIdx.x;
         at < postings.offsets[blockIdx.x + 1]; at += block_threads)
        sum += weights[postings.columns[at]] * postings.values[at] * postings.values[at];
    sum = warp_sum(sum);
    if (lane_number() == 0) partial[threadIdx.x / warp_size] = sum;
    __syncthreads();
    sum = warp_sum(lane_number() < block_warps ? partial[lane_number()] : 0);
    if (threadIdx.x == 0) squares[blockIdx.x] = sum;
}

}  // namespace

LinearFit fit_linear(Gpu& gpu, const LinearTask& task) {
    if (task.features.dense) throw DeviceError("dense rows need --device cpu");
    LinearData data(gpu, task);
    const Array<float> squares(gpu, data.features());
    launch(sum_squares, {.blocks = dim3(squares.size())}, data.backward.matrix().view(),
           data.weights.data(), squares.data());
    LinearFit fit;
    for (std::span columns = task.columns; !columns.empty();) {
        const std::size_t width = data.block_width(columns.size(), 4, 6);
        const std::size_t count = std::min(width, columns.size());
        LinearBlock(data, task, columns.first(count), width, squares).solve(fit);
        columns = columns.subspan(count);
    }
    return fit;
}

}  // namespace lexatlas::cuda
