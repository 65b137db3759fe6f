// The dual of one column, with c_i = C weight_i and w = sum of a_i y_i x_i:
//
//     maximise sum of (a_i - d_i a_i^2 / 2) - |w|^2 / 2   subject to  0 <= a_i <= u_i
//
// where d_i = 1 / (2 c_i) and u_i is infinite for the squared hinge, and d_i = 0 and u_i = c_i for
// the hinge.
#include "compute/cpu/linear.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compute/cpu/simd.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"

namespace lexatlas::cpu {
namespace {

using simd::Lanes;
constexpr std::size_t lanes = simd::padding;

/// Up to sixteen columns of a task.
class Block {
public:
    Block(const LinearTask& task, std::size_t first, std::span<const float> squares)
        : task_(task),
          sparse_(task.features.sparse ? &task.features.sparse->host().sparse() : nullptr),
          dense_(task.features.dense ? task.features.dense->host().dense() : nullptr),
          first_(first),
          count_(std::min(lanes, task.columns.size() - first)),
          weights_(task.features.shape().width + 1, Lanes{}),
          examples_(squares.size(), simd::DualExample{}) {
        // Spare lanes repeat the last column.
        std::array<Index, lanes> positives{};
        for (std::size_t k = 0; k < lanes; ++k) {
            const LinearColumn& column = task.columns[first + std::min(k, count_ - 1)];
            positives[k] = column.positive_class;
            costs_[k] = column.cost;
        }
        for (Index i = 0; i < squares.size(); ++i) {
            if (task.weights[i] == 0) continue;
            order_.push_back(i);
            examples_[i].weight = task.weights[i];
            examples_[i].square = squares[i];
            for (const Index c : task.classes->row(i).columns) {
                for (std::size_t k = 0; k < lanes; ++k)
                    examples_[i].positive_lanes |= (positives[k] == c ? 1U : 0U) << k;
            }
        }
    }

    /// A pass sums the gap as it goes, with weights that are still changing. Once that looks small
    /// enough, a pass that changes nothing measures it.
    void solve(LinearFit& fit) {
        Random random(task_.seed);
        double trust = 1;
        for (std::size_t epoch = 1;; ++epoch) {
            stop_if_asked();
            random.shuffle(order_);
            std::fill_n(&fit.iterations[first_], count_, epoch);
            const double estimate = record(pass(true), fit);
            const bool last = epoch >= task_.max_iterations;
            if (!last && estimate > trust * 2 * task_.tolerance) continue;
            const double gap = record(pass(false), fit);
            if (last || !(gap > task_.tolerance)) break;
            trust = std::min(trust, estimate / gap / 2);
        }
        SparseMatrix& kept = fit.blocks[first_ / lanes] = {.width = count_};
        for (std::size_t feature = 0; const Lanes& row : weights_) {
            const float negligible = sparse_ && feature++ < sparse_->width ? task_.negligible : 0;
            for (Index k = 0; k < count_; ++k) {
                if (std::abs(row[k]) > negligible) kept.push(k, row[k]);
            }
            kept.end_row();
        }
    }

private:
    simd::DualSums pass(bool descend) {
        return simd::dual_pass({.sparse = sparse_,
                                .dense = dense_,
                                .order = order_,
                                .costs = costs_,
                                .hinge = task_.loss == Loss::hinge,
                                .examples = examples_.data(),
                                .weights = weights_},
                               descend);
    }

    /// Returns the largest gap.
    double record(const simd::DualSums& sums, LinearFit& fit) const {
        double largest = 0;
        for (std::size_t k = 0; k < count_; ++k) {
            const double objective = sums.losses[k] + sums.squares[k] / 2;
            fit.objectives[first_ + k] = objective;
            fit.gaps[first_ + k] = objective == 0 ? 0 : sums.gaps[k] / objective;
            largest = std::max(largest, fit.gaps[first_ + k]);
        }
        return largest;
    }

    const LinearTask& task_;
    const SparseMatrix* sparse_;
    const DenseMatrix* dense_;
    std::size_t first_;
    std::size_t count_;
    Lanes costs_{};
    Buffer<Lanes> weights_;
    Buffer<simd::DualExample> examples_;
    std::vector<Index> order_;
};

}  // namespace

LinearFit fit_linear(const LinearTask& task, std::size_t memory) {
    const DeviceRows::Shape shape = task.features.shape();
    const std::size_t block_bytes =
        shape.width * sizeof(Lanes) + shape.rows * sizeof(simd::DualExample);
    if (block_bytes > memory) {
        throw DeviceError(fmt::format(
            "a linear SVM on {} needs {} on the cpu, which has {}; raise --memory or --min-df",
            counted(shape.width, "feature"), format_bytes(block_bytes), format_bytes(memory)));
    }
    std::vector<float> squares(shape.rows, 1);
    for (const Rows& block : {task.features.sparse, task.features.dense}) {
        if (!block) continue;
        parallel_for(shape.rows, [&, &rows = block->host()](std::size_t i) {
            squares[i] = static_cast<float>(squares[i] + squared_norm(rows.row(i)));
        });
    }
    const std::size_t blocks = divide_up(task.columns.size(), lanes);
    LinearFit fit{.blocks = std::vector<SparseMatrix>(blocks),
                  .objectives = std::vector<double>(task.columns.size()),
                  .gaps = std::vector<double>(task.columns.size()),
                  .iterations = std::vector<std::size_t>(task.columns.size())};
    const std::size_t workers = std::min(blocks, memory / block_bytes);
    parallel_tasks(workers, [&](std::size_t worker) {
        for (std::size_t block = worker; block < blocks; block += workers)
            Block(task, block * lanes, squares).solve(fit);
    });
    return fit;
}

}  // namespace lexatlas::cpu
