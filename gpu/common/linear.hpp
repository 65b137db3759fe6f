#pragma once

#include <bit>
#include <numeric>

#include "compute/ops/linear_ops.hpp"
#include "gpu/common/layouts.hpp"
#include "gpu/common/linear_descent.hpp"
#include "gpu/common/sparse_product.hpp"

// The host loop of the method in linear_descent.hpp. Blocks are row-major. Those with a row for
// each feature have the sparse ones first, then the dense ones, and last the bias.

namespace lexatlas::gpu {

/// The dense features' part in a task. `rough` products are faster, and good to three digits.
class DenseFeatures {
public:
    virtual ~DenseFeatures() = default;

    /// Adds X times their rows of `block` to the sparse features' product, if there is one.
    virtual void forward(const Array<float>& block, Index width, const Array<float>& result,
                         bool rough) = 0;
    /// Their rows of `result` = X' block.
    virtual void backward(const Array<float>& block, Index width, const Array<float>& result,
                          bool rough) = 0;
    /// scaled = P gradient, in their rows and the bias's. Returns each column's gradient . scaled.
    virtual Buffer<double> precondition(std::span<const LinearColumn> columns,
                                        const Array<float>& gradient, Index width,
                                        const Array<float>& scaled) = 0;
};

/// What all columns of a task share.
struct LinearData {
    LinearData(Runtime& device, const LinearTask& given, DenseFeatures* dense_features)
        : gpu(device),
          task(given),
          dense(dense_features),
          classes(gpu, *task.classes),
          weights(gpu, task.weights) {
        if (dense) features += task.features.dense->shape().width;
        if (!task.features.sparse) return;
        const SharedMatrix rows = resident(gpu, task.features.sparse);
        const auto postings = std::make_shared<DeviceMatrix>(sparse_transpose(gpu, rows));
        features += sparse_features = rows->width();
        nonzeros = rows->values().size();
        forward = product_by(gpu, rows);
        backward = product_by(gpu, postings);
        squares = {gpu, dense ? sparse_features : features};
        sum_squares(*postings);
        const auto total =
            static_cast<float>(std::reduce(task.weights.begin(), task.weights.end(), 0.0));
        if (!dense) squares.upload({&total, 1}, sparse_features);
    }

    /// The back end's launch: each sparse feature's weighted sum of squares.
    void sum_squares(const DeviceMatrix& postings) const;

    Runtime& gpu;
    const LinearTask& task;
    DenseFeatures* dense;
    DeviceMatrix classes;
    Array<float> weights;
    std::size_t features = 1;  ///< With the bias.
    std::size_t sparse_features = 0;
    std::size_t nonzeros = 0;  ///< Of those.
    BlockProduct forward;
    BlockProduct backward;  ///< By the transpose.
    Array<float> squares;   ///< Of the features for which P is a diagonal.
};

/// Some columns of a task, padded to `width` by columns of no cost.
class LinearBlock {
public:
    LinearBlock(const LinearData& data, std::span<const LinearColumn> columns, Index width)
        : data_(data),
          gpu_(data.gpu),
          columns_(columns),
          width_(width),
          rough_(data.dense != nullptr),
          descents_(columns.size()),
          controls_(width),
          device_controls_(gpu_, width),
          signed_costs_(gpu_, data.weights.size() * width),
          anchors_(zeros<float>(gpu_, data.task.loss == Loss::hinge ? signed_costs_.size() : 0)),
          slacks_(gpu_, signed_costs_.size()),
          work_(zeros<float>(gpu_, signed_costs_.size())),
          weights_(zeros<float>(gpu_, data.features * width)),
          direction_(zeros<float>(gpu_, weights_.size())),
          gradient_(gpu_, weights_.size()),
          scaled_(zeros<float>(gpu_, weights_.size())),
          partial_(gpu_, std::clamp<std::size_t>(
                             std::bit_ceil(std::max(slacks_.size(), weights_.size()) / 16), 256,
                             1 << 18)),
          totals_(gpu_, width) {}

    /// Appends to `fit`.
    void solve(LinearFit& fit) {
        constexpr std::size_t rough_run = 16;
        aim_at_best_bias();
        std::size_t iteration = 1;
        for (;; ++iteration) {
            step();
            const bool done = iteration > data_.task.max_iterations || !searching();
            if (done && !rough_) break;
            // Rough products serve while they bring gains. The gap is certified without them.
            if (rough_ && (done || iteration % rough_run == 0)) {
                renew_slacks();
                rough_ = false;
                for (Descent& descent : descents_) rough_ |= descent.has_gained() && !done;
            }
            if (!done) search_line();
        }
        for (const Descent& descent : descents_) {
            fit.objectives.push_back(descent.objective);
            fit.gaps.push_back(descent.gap);
            fit.iterations.push_back(std::min(iteration, data_.task.max_iterations));
        }
        fit.blocks.push_back(
            collect_rows(gpu_, data_.features, columns_.size(), [this](const auto&... kept) {
                keep_weights(kept...);
            }).download());
    }

    // The back end's launches. A pass follows the controls as they stand.

    /// Writes y times the cost. Sums that, and the cost.
    std::vector<ColumnSums> sign_costs();
    /// Goes the distance, for which `work_` holds X d without the bias, and leaves y a there. Sums
    /// the loss, the hinge's part of the gap, and y a.
    std::vector<ColumnSums> move_rows();
    /// Goes the distance, turns X' y a in `gradient_` into g, and scales it where P is a diagonal.
    /// Sums |w|^2, |g|^2, g . Pg there, and g . the last Pg.
    std::vector<ColumnSums> move_weights();
    /// Finds the next direction d. Sums w . d and |d|^2.
    std::vector<ColumnSums> turn();
    /// Sums the loss's first and second derivative along the line, at the distance.
    std::vector<ColumnSums> probe_line();
    /// For `collect_rows`.
    void keep_weights(const Array<std::uint64_t>& offsets, const Array<Index>& columns,
                      const Array<float>& values);

private:
    /// The back end's way to run a kernel over the cells of a block like `shape`.
    template <class Kernel, class... Values>
    std::vector<ColumnSums> pass(const Array<float>& shape, const Kernel& kernel,
                                 const Values&... values);

    [[nodiscard]] std::size_t bias_row() const { return weights_.size() - width_; }
    [[nodiscard]] bool searching() const {
        return std::ranges::any_of(descents_, [](const Descent& one) { return one.searching; });
    }

    /// The first step moves the bias alone, to where most rows of a small class's column have
    /// almost no loss.
    void aim_at_best_bias() {
        for (std::size_t k = 0; const auto& [positive_class, cost] : columns_)
            controls_[k++] = {.cost = cost, .positive_class = positive_class, .bias = 1};
        for (std::size_t k = 0; const ColumnSums& costs : sign_costs())
            controls_[k++].distance = static_cast<float>(costs[0] / (costs[1] + 0.5));
        direction_.upload(std::vector<float>(width_, 1), bias_row());
        slacks_.fill(1);
    }

    /// work = X direction
    void aim(const Array<float>& direction, bool rough) {
        const Buffer<float> biases = direction.download(bias_row(), width_);
        for (std::size_t k = 0; k < width_; ++k) controls_[k].bias = biases[k];
        if (data_.forward) data_.forward(direction, width_, work_);
        if (data_.dense) data_.dense->forward(direction, width_, work_, rough);
    }

    /// Goes the distance, and judges the point there.
    void step() {
        const std::vector<ColumnSums> by_rows = move_rows();
        std::vector<float> pulls(width_);
        for (std::size_t k = 0; k < width_; ++k) pulls[k] = static_cast<float>(by_rows[k][2]);
        gradient_.upload(pulls, bias_row());
        if (data_.backward) data_.backward(work_, width_, gradient_);
        if (data_.dense) data_.dense->backward(work_, width_, gradient_, rough_);
        std::vector<ColumnSums> by_features = move_weights();
        if (data_.dense) {
            const auto norms = data_.dense->precondition(columns_, gradient_, width_, scaled_);
            for (std::size_t k = 0; k < width_; ++k) by_features[k][2] += norms[k];
        }
        for (std::size_t k = 0; k < descents_.size(); ++k)
            descents_[k].review(by_rows[k], by_features[k], data_.task.tolerance, controls_[k]);
    }

    void search_line() {
        constexpr int most_probes = 12;
        const std::vector<ColumnSums> lines = turn();
        aim(direction_, rough_);
        for (int probe = 0; probe < most_probes && searching(); ++probe) {
            const std::vector<ColumnSums> losses = probe_line();
            for (std::size_t k = 0; k < descents_.size(); ++k)
                descents_[k].approach(lines[k], losses[k], controls_[k]);
        }
    }

    /// Rid of the errors of rough steps, as one exact step from w = 0.
    void renew_slacks() {
        const auto planned =
            std::exchange(controls_, std::vector(width_, ColumnControl{.distance = 1}));
        slacks_.fill(1);
        aim(weights_, false);
        move_rows();
        controls_ = planned;
    }

    const LinearData& data_;
    Runtime& gpu_;
    std::span<const LinearColumn> columns_;
    Index width_;
    bool rough_;
    std::vector<Descent> descents_;
    std::vector<ColumnControl> controls_;
    Array<ColumnControl> device_controls_;
    // Rows x width.
    Array<float> signed_costs_;
    Array<float> anchors_;  ///< Empty for the squared hinge.
    Array<float> slacks_;
    Array<float> work_;
    // Features x width.
    Array<float> weights_;
    Array<float> direction_;
    Array<float> gradient_;
    Array<float> scaled_;  ///< P g
    // A pass's sums: by parts of the GPU, and in all.
    Array<ColumnSums> partial_;
    Array<ColumnSums> totals_;
};

/// `dense` is null unless the task has dense features.
inline LinearFit fit_linear(Runtime& gpu, const LinearTask& task, DenseFeatures* dense) {
    const LinearData data(gpu, task, dense);
    // The blocks, the sparse result, the products' pieces and the partial sums.
    const std::size_t column_bytes = sizeof(float) * (5 * task.weights.size() + 7 * data.features +
                                                      data.nonzeros / 100 + 20'000);
    const std::size_t widest =
        std::clamp<std::size_t>(std::bit_floor(gpu.free_memory() / column_bytes), 4, widest_block);
    LinearFit fit;
    for (std::span columns = task.columns; !columns.empty();) {
        const std::size_t count = std::min(widest, columns.size());
        LinearBlock(data, columns.first(count), std::max<Index>(std::bit_ceil(count), 4))
            .solve(fit);
        columns = columns.subspan(count);
    }
    return fit;
}

}  // namespace lexatlas::gpu
