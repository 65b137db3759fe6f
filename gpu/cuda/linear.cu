// With slack z_i = 1 - y_i w . x_i and cost c_i, the gradient of a column is w - sum of a_i y_i
// x_i, for
//
//     a_i = clamp(b_i + 2 c_i z_i, 0, u_i)
//
// For the squared hinge b = 0 and u is infinite. The hinge has a corner, so it is solved as a
// sequence of such smooth problems with u = c, each starting with b = the last a (an augmented
// Lagrangian). Either way a is a dual point, whose gap is |gradient|^2 / 2, plus loss_i - a_i z_i
// for the hinge.
#include <cmath>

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

/// What the host decides for a column.
struct ColumnStep {
    float length = 0;    ///< Along the direction.
    float momentum = 0;  ///< How much of the last direction the next one keeps.
    bool reanchor = false;
};

/// Up to 128 columns of a task. Its steps are public because nvcc wants that of their lambdas.
class LinearBlock {
public:
    LinearBlock(LinearData& data, const LinearTask& task, std::span<const LinearColumn> columns,
                std::size_t width, const Array<float>& squares)
        : data_(data),
          gpu_(data.gpu),
          task_(task),
          columns_(columns),
          width_(width),
          squares_(squares),
          signed_costs_(data.signed_costs(columns, width)),
          slacks_(gpu_, signed_costs_.size()),
          anchors_(zeros<float>(gpu_, task.loss == Loss::hinge ? slacks_.size() : 0)),
          work_(zeros<float>(gpu_, slacks_.size())),
          weights_(zeros<float>(gpu_, data.features() * width)),
          direction_(zeros<float>(gpu_, weights_.size())),
          gradient_(gpu_, weights_.size()),
          last_gradient_(zeros<float>(gpu_, weights_.size())),
          costs_(zeros<float>(gpu_, width)),
          steps_(width),
          device_steps_(gpu_, width) {
        std::vector<float> costs;
        for (const LinearColumn& column : columns) costs.push_back(column.cost);
        costs_.upload(costs);
    }

    void solve(LinearFit& fit) {
        start();
        std::vector<double> objectives(columns_.size());
        std::vector<double> gaps(columns_.size());
        std::vector<double> last_norms(columns_.size(), INFINITY);
        for (std::size_t iteration = 0;; ++iteration) {
            device_steps_.upload(steps_);
            const auto by_rows = move_examples();
            data_.backward.multiply(work_.data(), width_, gradient_.data());
            const auto by_features = move_weights();
            std::vector<bool> searching(columns_.size());
            for (std::size_t k = 0; k < columns_.size(); ++k) {
                const auto [loss, corner_gap] = by_rows[k];
                const auto [square, gradient_square, norm, overlap] = by_features[k];
                objectives[k] = square / 2 + loss;
                gaps[k] =
                    objectives[k] == 0 ? 0 : (gradient_square / 2 + corner_gap) / objectives[k];
                searching[k] = gaps[k] > task_.tolerance;
                // Polak and Ribiere's momentum, which starts afresh with each new anchor.
                steps_[k] = {
                    .momentum = static_cast<float>(std::max((norm - overlap) / last_norms[k], 0.0)),
                    .reanchor = searching[k] && gradient_square < corner_gap};
                last_norms[k] = steps_[k].reanchor || norm == 0 ? INFINITY : norm;
            }
            if (iteration == task_.max_iterations || std::ranges::count(searching, true) == 0)
                break;
            device_steps_.upload(steps_);
            const auto along = turn();
            data_.forward.multiply(direction_.data(), width_, work_.data());
            search_lines(along, searching);
            std::swap(gradient_, last_gradient_);
        }
        fit.blocks.push_back(sparsify(gpu_, weights_, width_, columns_.size(), task_.negligible));
        fit.objectives.insert(fit.objectives.end(), objectives.begin(), objectives.end());
        fit.gaps.insert(fit.gaps.end(), gaps.begin(), gaps.end());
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

    /// Takes the step, and leaves y a in `work_`. Returns the loss, and the hinge's part of the
    /// gap.
    std::vector<std::array<double, 2>> move_examples() {
        return column_sums<2>(
            gpu_, data_.rows(), width_,
            [e = examples(), steps = device_steps_.data()] __device__(Cell cell, double* sums) {
                const std::size_t at = cell.at;
                const float slack = e.slacks[at] -=
                    steps[cell.column].length * e.sign(at) * e.work[at];
                if (e.anchors && steps[cell.column].reanchor) e.anchors[at] = e.alpha(at, slack);
                const float alpha = e.alpha(at, slack);
                const float loss = e.cost(at) * fmaxf(slack, 0) * (e.anchors ? 1 : slack);
                e.work[at] = alpha * e.sign(at);
                sums[0] += loss;
                sums[1] += e.anchors ? loss - alpha * slack : 0;
            });
    }

    /// Takes the step, and completes the gradient g. Returns |w|^2, |g|^2, and g and the last
    /// gradient times the preconditioned g.
    std::vector<std::array<double, 4>> move_weights() {
        return column_sums<4>(gpu_, data_.features(), width_,
                              [w = weights_.data(), d = direction_.data(), g = gradient_.data(),
                               last = last_gradient_.data(), steps = device_steps_.data(),
                               scale = preconditioner()] __device__(Cell cell, double* sums) {
                                  const float weight = w[cell.at] +=
                                      steps[cell.column].length * d[cell.at];
                                  const float gradient = g[cell.at] = weight - g[cell.at];
                                  sums[0] += weight * weight;
                                  sums[1] += gradient * gradient;
                                  sums[2] += gradient * gradient * scale(cell);
                                  sums[3] += gradient * last[cell.at] * scale(cell);
                              });
    }

    /// Finds the next direction d. Returns w . d and |d|^2.
    std::vector<std::array<double, 2>> turn() {
        return column_sums<2>(gpu_, data_.features(), width_,
                              [w = weights_.data(), d = direction_.data(), g = gradient_.data(),
                               steps = device_steps_.data(),
                               scale = preconditioner()] __device__(Cell cell, double* sums) {
                                  const float direction = d[cell.at] =
                                      steps[cell.column].momentum * d[cell.at] -
                                      g[cell.at] * scale(cell);
                                  sums[0] += w[cell.at] * direction;
                                  sums[1] += direction * direction;
                              });
    }

    /// Newton's method on each column's line, which is piecewise quadratic, kept within a bracket.
    void search_lines(const std::vector<std::array<double, 2>>& along,
                      std::vector<bool> searching) {
        constexpr int most_rounds = 12;
        std::vector<std::array<double, 2>> brackets(columns_.size(), {-INFINITY, INFINITY});
        for (int round = 0; round < most_rounds && std::ranges::count(searching, true) > 0;
             ++round) {
            device_steps_.upload(steps_);
            const auto derivatives = column_sums<2>(
                gpu_, data_.rows(), width_,
                [e = examples(), steps = device_steps_.data()] __device__(Cell cell, double* sums) {
                    const float change = e.sign(cell.at) * e.work[cell.at];
                    const float alpha =
                        e.alpha(cell.at, e.slacks[cell.at] - steps[cell.column].length * change);
                    const bool curved = alpha > 0 && (!e.anchors || alpha < e.cost(cell.at));
                    sums[0] -= alpha * change;
                    sums[1] += curved ? 2 * e.cost(cell.at) * change * change : 0;
                });
            for (std::size_t k = 0; k < columns_.size(); ++k) {
                if (!searching[k]) continue;
                auto& [low, high] = brackets[k];
                const double length = steps_[k].length;
                const double slope = along[k][0] + length * along[k][1] + derivatives[k][0];
                (slope < 0 ? low : high) = length;
                double next =
                    slope == 0 ? length : length - slope / (along[k][1] + derivatives[k][1]);
                if (next < low || next > high) next = (low + high) / 2;
                steps_[k].length = static_cast<float>(next);
                searching[k] = std::abs(next - length) > 0.03 * std::abs(next);
            }
        }
    }

    /// Most features are rare, and their curvature is that of |w|^2 / 2 alone. A small part of the
    /// Hessian's diagonal tames the common ones without spreading those (Hsia, Chiang and Lin
    /// 2018).
    struct Preconditioner {
        const float* squares;
        const float* costs;

        __device__ float operator()(Cell cell) const {
            return 1 / (1 + 0.04F * costs[cell.column] * squares[cell.row]);
        }
    };

private:
    [[nodiscard]] Preconditioner preconditioner() const {
        return {.squares = squares_.data(), .costs = costs_.data()};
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
    std::span<const LinearColumn> columns_;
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
    Array<float> costs_;
    std::vector<ColumnStep> steps_;
    Array<ColumnStep> device_steps_;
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
