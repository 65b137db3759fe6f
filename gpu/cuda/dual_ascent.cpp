// Coordinate ascent on the dual that compute/cpu/linear.cpp states, a batch of rows at a time.
// Texts are nearly orthogonal and few of them move in any one column, so a batch's steps hardly
// hinder each other, and a few passes do what takes conjugate gradients a hundred.
//
// The exception is the bias, which all rows share. So a pass holds it near where the last one left
// it: b = (1 - r) b_last + r sum of y a, for a small share r (the proximal point method). A pass
// that gains far less than its steps promised halves the batch, and one that diverges starts again.
// Rows that are too much alike for any batch to pay are left to another method.
#include "gpu/cuda/dual_ascent.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/statistics.hpp"
#include "gpu/common/sparse_product.hpp"
#include "gpu/cuda/row_shards.hpp"

namespace lexatlas::cuda {
namespace {

/// With fewer rows for each launch, a GPU is slower than the CPU.
constexpr Index least_batch = 16;

/// Of the rows' lengths, from some runs of the entries.
double mean_square(Runtime& gpu, const Rows& rows) {
    constexpr std::size_t runs = 32;
    const DeviceRows::Shape shape = rows->shape();
    const std::size_t length = std::min<std::size_t>(shape.nonzeros, 4096);
    double sum = 0;
    for (std::size_t run = 0; run < runs && length > 0; ++run) {
        const std::size_t first = (shape.nonzeros - length) * run / runs;
        const auto add = [&](std::span<const float> values) {
            sum += std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
        };
        if (is_resident(gpu, rows)) {
            add(resident(gpu, rows)->values().download(first, length));
        } else {
            add(rows->host().values().subspan(first, length));
        }
    }
    return ratio(sum, runs * length) * ratio(shape.nonzeros, shape.rows);
}

/// What follows from the rows, for all columns.
struct Survey {
    Survey(Runtime& gpu, const LinearTask& task)
        : square(mean_square(gpu, task.features.sparse)), class_weights(task.classes->width) {
        for (std::size_t row = 0; row < task.weights.size(); ++row) {
            total_weight += task.weights[row];
            for (const Index c : task.classes->row(row).columns)
                class_weights[c] += task.weights[row];
        }
    }

    /// The mean of y.
    [[nodiscard]] double balance(const LinearColumn& column) const {
        return total_weight > 0 ? 2 * class_weights[column.positive_class] / total_weight - 1 : 0;
    }
    /// About ten rows move for each one of the smaller side.
    [[nodiscard]] double moving_share(std::span<const LinearColumn> columns) const {
        double share = 0.1;
        for (const LinearColumn& column : columns)
            share = std::max(share, 5 * (1 - std::abs(balance(column))));
        return std::min(share, 1.0);
    }

    double square;
    double total_weight = 0;
    std::vector<double> class_weights;
};

/// A column's tallies.
struct Totals {
    double loss = 0;
    double gap = 0;
    double gain = 0;
    double linear = 0;
    double pull = 0;
    double square = 0;

    void add(const DualTally& tally) {
        loss += tally.loss;
        gap += tally.gap;
        gain += tally.gain;
        linear += tally.linear;
        pull += tally.pull;
        square += tally.square;
    }
    [[nodiscard]] double objective(double bias) const { return loss + (square + bias * bias) / 2; }
    /// Over the objective.
    [[nodiscard]] double relative_gap(double bias) const {
        const double whole = gap + (bias - pull) * (bias - pull) / 2;
        return objective(bias) == 0 ? 0 : whole / objective(bias);
    }
    /// What a pass increases, while the bias is held near `centre`.
    [[nodiscard]] double dual(double centre, double share) const {
        return linear - square / 2 - pull * ((1 - share) * centre + share * pull / 2);
    }
};

/// Some columns of a task, padded to `width` by columns of no cost.
class DualBlock {
public:
    DualBlock(Runtime& gpu, const LinearTask& task, const Survey& survey,
              std::span<const LinearColumn> columns, Index width, Index batch, float bias_share)
        : task_(task),
          batch_(batch),
          pass_{.gpu = gpu,
                .width = width,
                .hinge = task.loss == Loss::hinge,
                .bias_share = bias_share,
                .grain = std::ldexp(1.0F, -18 - std::ilogb(std::max(survey.square, 0.01) * 2) / 2),
                .columns = {gpu, controls_of(columns, width)},
                .weights = zeros<float>(gpu, (task.features.sparse->shape().width + 1) * width)},
          shards_(std::make_unique<RowShards>(gpu, task, width)),
          totals_(columns.size()) {
        for (const LinearColumn& column : columns)
            biases_.push_back(static_cast<float>(survey.balance(column)));
    }

    /// Appends to `fit`, unless it diverges, or gives up with too small a batch. As on the CPU, a
    /// pass sums the gap as it goes, and one that changes nothing measures it once that looks small
    /// enough.
    bool solve(double patience, LinearFit& fit) {
        double trust = 1;
        std::size_t passes = 1;
        for (;; ++passes) {
            if (static_cast<double>(passes) > patience) batch_ = 0;
            if (batch_ < least_batch || !improve()) return false;
            const double estimate = largest_gap();
            const bool last = passes >= task_.max_iterations;
            if (!last && estimate > trust * 3 * task_.tolerance) continue;
            totals_ = tally(false, [&](const DualRows& rows) { pass_.measure(rows); });
            if (last || !(largest_gap() > task_.tolerance)) break;
            trust = std::min(trust, estimate / largest_gap() / 3);
        }
        for (std::size_t k = 0; k < totals_.size(); ++k) {
            fit.objectives.push_back(totals_[k].objective(biases_[k]));
            fit.gaps.push_back(totals_[k].relative_gap(biases_[k]));
            fit.iterations.push_back(passes);
        }
        shards_.reset();
        fit.blocks.push_back(
            large_entries(pass_.gpu, pass_.weights, pass_.width, totals_.size(), task_.negligible));
        return true;
    }

    [[nodiscard]] Index batch() const { return batch_; }

private:
    static std::vector<ColumnControl> controls_of(std::span<const LinearColumn> columns,
                                                  Index width) {
        std::vector<ColumnControl> controls(width);
        for (std::size_t k = 0; const auto& [positive_class, cost] : columns)
            controls[k++] = {.cost = cost, .positive_class = positive_class};
        return controls;
    }

    std::vector<Totals> tally(bool changes, const std::function<void(const DualRows&)>& visitor) {
        stop_if_asked();
        pass_.tallies.fill<std::byte>({});
        shards_->visit(changes, random_, visitor);
        pass_.tally_squares();
        std::vector<Totals> totals(totals_.size());
        for (std::size_t at = 0; const DualTally& part : pass_.tallies.download()) {
            if (const std::size_t k = at++ % pass_.width; k < totals.size()) totals[k].add(part);
        }
        return totals;
    }

    /// One pass. False if it has diverged.
    bool improve() {
        const std::vector<float> centres = biases_;
        const float share = pass_.bias_share;
        const std::size_t bias_row = pass_.weights.size() - pass_.width;
        for (std::size_t k = 0; k < biases_.size(); ++k) {
            const double bias = (1 - share) * centres[k] + share * totals_[k].pull;
            biases_[k] = static_cast<float>(std::rint(bias / pass_.grain) * pass_.grain);
        }
        pass_.weights.upload(biases_, bias_row);
        const std::vector<Totals> before =
            std::exchange(totals_, tally(true, [&](const DualRows& rows) {
                              const std::size_t count = rows.matrix->rows();
                              std::size_t stride = 1 + random_.below(count);
                              while (std::gcd(stride, count) != 1) --stride;
                              pass_.improve(rows, batch_, stride, random_.below(count));
                          }));
        biases_ = pass_.weights.download<std::vector<float>>(bias_row, biases_.size());

        bool hindered = false;
        for (std::size_t k = 0; k < totals_.size(); ++k) {
            const double dual = totals_[k].dual(centres[k], share);
            const double gained = dual - before[k].dual(centres[k], share);
            if (!std::isfinite(dual) || (dual < 0 && gained < 0)) return false;
            // Below this, rounding would decide.
            hindered |= totals_[k].gain > 1e-4 * std::abs(dual) && gained < totals_[k].gain / 3;
        }
        if (hindered) batch_ = divide_up(batch_, 2);
        return true;
    }

    [[nodiscard]] double largest_gap() const {
        double largest = 0;
        for (std::size_t k = 0; k < totals_.size(); ++k)
            largest = std::max(largest, totals_[k].relative_gap(biases_[k]));
        return largest;
    }

    const LinearTask& task_;
    Random random_{task_.seed};
    Index batch_;
    DualPass pass_;
    std::unique_ptr<RowShards> shards_;
    std::vector<Totals> totals_;
    std::vector<float> biases_;
};

/// The widest block with which all rows fit. If that is narrow they stream, with a third of the
/// memory.
Index width_for(Runtime& gpu, const LinearTask& task) {
    constexpr Index narrowest_whole = 32;
    const auto own_bytes = [&](Index width) {
        return width * (sizeof(float) * (task.features.sparse->shape().width + 1) +
                        DualPass::largest_batch * (sizeof(float) + sizeof(DualTally)) + 32);
    };
    const Index wanted = std::clamp<Index>(std::bit_ceil(task.columns.size()), 4, widest_block);
    for (Index width = wanted; width >= std::min(wanted, narrowest_whole); width /= 2) {
        if (3 * own_bytes(width) <= 2 * gpu.free_memory() &&
            own_bytes(width) + RowShards::bytes_for(gpu, task, width) <= gpu.free_memory())
            return width;
    }
    Index width = wanted;
    while (width > 4 && 3 * own_bytes(width) > 2 * gpu.free_memory()) width /= 2;
    return width;
}

/// Conjugate gradients make a transpose, and want 16 columns at a time.
bool has_room_for_gradients(Runtime& gpu, const LinearTask& task) {
    const DeviceRows::Shape shape = task.features.sparse->shape();
    const std::size_t columns = std::clamp<std::size_t>(task.columns.size(), 4, 16);
    return 32 * shape.nonzeros + 4 * columns * (5 * shape.rows + 7 * shape.width + 20'000) <=
           gpu.free_memory();
}

}  // namespace

bool suits_dual_ascent(Runtime& gpu, const LinearTask& task) {
    if (task.features.dense || task.columns.empty() || task.weights.empty()) return false;
    if (!has_room_for_gradients(gpu, task)) return true;
    // Its passes grow in number as C |x|^2, and their iterations as its root.
    const float cost = std::ranges::max(task.columns, {}, &LinearColumn::cost).cost;
    return task.loss == Loss::squared_hinge && task.columns.size() > 16 &&
           task.weights.size() >= 50'000 && cost * mean_square(gpu, task.features.sparse) < 5;
}

std::optional<LinearFit> fit_by_dual_ascent(Runtime& gpu, const LinearTask& task) {
    constexpr double moving_together = 256;
    const Survey survey(gpu, task);
    const Index widest = width_for(gpu, task);
    // Texts take a third of these passes.
    const double patience =
        has_room_for_gradients(gpu, task) ? 5 - 6 * std::log(task.tolerance) : INFINITY;
    LinearFit fit;
    for (std::span rest = task.columns; !rest.empty();) {
        const auto columns = rest.first(std::min<std::size_t>(widest, rest.size()));
        const double moving = survey.moving_share(columns);
        auto batch = static_cast<Index>(std::clamp(
            std::min(moving_together / moving, static_cast<double>(task.weights.size()) / 64), 1.0,
            double{DualPass::largest_batch}));
        const auto bias_share = static_cast<float>(std::min(1 / (moving * batch), 1.0));
        for (bool solved = false; !solved;) {
            if (batch < least_batch) return std::nullopt;
            DualBlock block(gpu, task, survey, columns,
                            std::max<Index>(std::bit_ceil(columns.size()), 4), batch, bias_share);
            solved = block.solve(patience, fit);
            batch = divide_up(block.batch(), 4);
        }
        rest = rest.subspan(columns.size());
    }
    return fit;
}

}  // namespace lexatlas::cuda
