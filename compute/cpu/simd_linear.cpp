#include "compute/cpu/simd.hpp"

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/cpu/simd_linear.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lexatlas::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, padding> floats;
constexpr std::size_t lanes = hn::MaxLanes(floats);
using Floats = hn::Vec<decltype(floats)>;

/// w . x, in two chains so that the additions overlap.
HWY_INLINE Lanes products(const SparseRow& row, const Lanes* weights, const Lanes& bias) {
    Lanes result;
    for (std::size_t k = 0; k < padding; k += lanes) {
        const auto add = [&](std::size_t i, Floats sum) HWY_ATTR {
            return hn::MulAdd(hn::Set(floats, row.values[i]),
                              hn::LoadU(floats, &weights[row.columns[i]][k]), sum);
        };
        Floats even = hn::LoadU(floats, &bias[k]);
        Floats odd = hn::Zero(floats);
        std::size_t i = 0;
        for (; i + 1 < row.size(); i += 2) {
            even = add(i, even);
            odd = add(i + 1, odd);
        }
        hn::StoreU(hn::Add(i < row.size() ? add(i, even) : even, odd), floats, &result[k]);
    }
    return result;
}

HWY_INLINE void add_to(Lanes& sums, float factor, const Lanes& step) {
    for (std::size_t k = 0; k < padding; k += lanes) {
        const Floats sum = hn::MulAdd(hn::Set(floats, factor), hn::LoadU(floats, &step[k]),
                                      hn::LoadU(floats, &sums[k]));
        hn::StoreU(sum, floats, &sums[k]);
    }
}

/// The order is random, so all that an example needs is asked for a few examples ahead.
HWY_INLINE void fetch_ahead(const DualProblem& problem, std::size_t at) {
    const auto& [rows, order, costs, hinge, examples, weights] = problem;
    if (at + 6 >= order.size()) return;
    __builtin_prefetch(&rows.offsets[order[at + 6]]);
    __builtin_prefetch(&examples[order[at + 3]].alpha);
    __builtin_prefetch(&examples[order[at + 3]].square);
    const SparseRow later = rows.row(order[at + 3]);
    for (std::size_t i = 0; i < std::min<std::size_t>(later.size(), 128); i += padding) {
        __builtin_prefetch(&later.columns[i]);
        __builtin_prefetch(&later.values[i]);
    }
    const SparseRow next = rows.row(order[at + 1]);
    for (const Index column : next.columns.first(std::min<std::size_t>(next.size(), 32)))
        __builtin_prefetch(&weights[column]);
}

/// Adds an example's loss and gap to the sums, and moves its alphas if `descend`. Returns the step
/// in y a, and whether it is not all 0.
HWY_INLINE bool step_example(const DualProblem& problem, DualExample& example, const Lanes& scores,
                             bool descend, Lanes& step, Lanes& losses, Lanes& gaps) {
    constexpr hn::RebindToUnsigned<decltype(floats)> words;
    static constexpr auto bits = [] {
        std::array<std::uint32_t, padding> all{};
        for (std::size_t k = 0; k < padding; ++k) all.at(k) = 1U << k;
        return all;
    }();
    const Floats one = hn::Set(floats, 1);
    const Floats half = hn::Set(floats, 0.5F);
    bool moved = false;
    for (std::size_t k = 0; k < padding; k += lanes) {
        const auto positive =
            hn::TestBit(hn::Set(words, example.positive_lanes), hn::LoadU(words, &bits[k]));
        const Floats y = hn::IfThenElse(hn::RebindMask(floats, positive), one, hn::Neg(one));
        const Floats cost =
            hn::Mul(hn::LoadU(floats, &problem.costs[k]), hn::Set(floats, example.weight));
        const Floats damping = problem.hinge ? hn::Zero(floats) : hn::Div(half, cost);
        const Floats alpha = hn::LoadU(floats, &example.alpha[k]);
        const Floats slack = hn::NegMulAdd(y, hn::LoadU(floats, &scores[k]), one);
        const Floats excess = hn::ZeroIfNegative(slack);
        const Floats loss = hn::Mul(hn::Mul(cost, excess), problem.hinge ? one : excess);
        // gap_i = loss_i - a_i slack_i + d_i a_i^2 / 2
        const Floats gap =
            hn::NegMulAdd(alpha, hn::NegMulAdd(hn::Mul(half, damping), alpha, slack), loss);
        hn::StoreU(hn::Add(hn::LoadU(floats, &losses[k]), loss), floats, &losses[k]);
        hn::StoreU(hn::Add(hn::LoadU(floats, &gaps[k]), gap), floats, &gaps[k]);
        if (!descend) continue;
        const Floats ideal = hn::Div(hn::NegMulAdd(damping, alpha, slack),
                                     hn::Add(hn::Set(floats, example.square), damping));
        Floats next = hn::ZeroIfNegative(hn::Add(alpha, ideal));
        if (problem.hinge) next = hn::Min(next, cost);
        hn::StoreU(next, floats, &example.alpha[k]);
        hn::StoreU(hn::Mul(hn::Sub(next, alpha), y), floats, &step[k]);
        moved = moved || !hn::AllTrue(floats, hn::Eq(next, alpha));
    }
    return moved;
}

/// Single precision is enough for a short run of terms.
HWY_INLINE void flush(Lanes& run, std::array<double, padding>& total) {
    for (std::size_t k = 0; k < padding; ++k) total[k] += run[k];
    run = {};
}

DualSums dual_pass(const DualProblem& problem, bool descend) {
    constexpr std::size_t run_length = 256;
    Lanes& bias = problem.weights[problem.rows.width];
    DualSums sums;
    Lanes losses{};
    Lanes gaps{};
    Lanes step{};
    for (std::size_t at = 0; at < problem.order.size(); ++at) {
        fetch_ahead(problem, at);
        const SparseRow row = problem.rows.row(problem.order[at]);
        if (step_example(problem, problem.examples[problem.order[at]],
                         products(row, problem.weights, bias), descend, step, losses, gaps)) {
            const Lanes change = step;
            for (std::size_t i = 0; i < row.size(); ++i)
                add_to(problem.weights[row.columns[i]], row.values[i], change);
            add_to(bias, 1, change);
        }
        if (at % run_length != 0 && at + 1 < problem.order.size()) continue;
        flush(losses, sums.losses);
        flush(gaps, sums.gaps);
    }
    Lanes squares{};
    for (std::size_t feature = problem.rows.width + 1; feature-- > 0;) {
        for (std::size_t k = 0; k < padding; ++k)
            squares[k] += problem.weights[feature][k] * problem.weights[feature][k];
        if (feature % run_length == 0) flush(squares, sums.squares);
    }
    return sums;
}

}  // namespace
}  // namespace lexatlas::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lexatlas::simd {

HWY_EXPORT(dual_pass);
DualSums dual_pass(const DualProblem& problem, bool descend) {
    return HWY_DYNAMIC_DISPATCH(dual_pass)(problem, descend);
}

}  // namespace lexatlas::simd
#endif
