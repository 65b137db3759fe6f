#include <ranges>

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

/// Like a `SparseRow` that lists every column.
struct WholeRow {
    std::span<const float> values;
    std::ranges::iota_view<std::size_t> columns{0};

    [[nodiscard]] std::size_t size() const { return values.size(); }
};

/// start + w . x, in several chains so that the additions overlap.
template <std::size_t Chains>
HWY_INLINE Lanes products(const auto& row, const Lanes* weights, const Lanes& start) {
    Lanes result;
    for (std::size_t k = 0; k < padding; k += lanes) {
        const auto add = [&](std::size_t i, Floats& sum) HWY_ATTR {
            sum = hn::MulAdd(hn::Set(floats, row.values[i]),
                             hn::LoadU(floats, &weights[row.columns[i]][k]), sum);
        };
        std::array<Floats, Chains> sums;
        sums.fill(hn::Zero(floats));
        sums[0] = hn::LoadU(floats, &start[k]);
        std::size_t i = 0;
        for (; i + Chains <= row.size(); i += Chains) {
            for (std::size_t chain = 0; chain < Chains; ++chain) add(i + chain, sums[chain]);
        }
        for (; i < row.size(); ++i) add(i, sums[0]);
        for (std::size_t chain = 1; chain < Chains; ++chain)
            sums[0] = hn::Add(sums[0], sums[chain]);
        hn::StoreU(sums[0], floats, &result[k]);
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

HWY_INLINE void add_row(Lanes* weights, const auto& row, const Lanes step) {
    for (std::size_t i = 0; i < row.size(); ++i)
        add_to(weights[row.columns[i]], row.values[i], step);
}

/// The order is random, so all that an example needs is asked for a few examples ahead.
HWY_INLINE void fetch_ahead(const DualProblem& problem, std::size_t at) {
    const auto& [sparse, dense, order, costs, hinge, examples, weights] = problem;
    if (at + 6 >= order.size()) return;
    __builtin_prefetch(&examples[order[at + 3]].alpha);
    __builtin_prefetch(&examples[order[at + 3]].square);
    const auto values = dense ? dense->row(order[at + 2]) : std::span<const float>();
    for (std::size_t i = 0; i < std::min<std::size_t>(values.size(), 512); i += padding)
        __builtin_prefetch(&values[i]);
    if (!sparse) return;
    __builtin_prefetch(&sparse->offsets[order[at + 6]]);
    const SparseRow later = sparse->row(order[at + 3]);
    for (std::size_t i = 0; i < std::min<std::size_t>(later.size(), 128); i += padding) {
        __builtin_prefetch(&later.columns[i]);
        __builtin_prefetch(&later.values[i]);
    }
    const SparseRow next = sparse->row(order[at + 1]);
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
    Lanes* const sparse_weights = problem.weights.data();
    Lanes* const dense_weights = sparse_weights + (problem.sparse ? problem.sparse->width : 0);
    Lanes& bias = problem.weights.back();
    DualSums sums;
    Lanes losses{};
    Lanes gaps{};
    Lanes step{};
    for (std::size_t at = 0; at < problem.order.size(); ++at) {
        fetch_ahead(problem, at);
        const Index i = problem.order[at];
        const SparseRow sparse = problem.sparse ? problem.sparse->row(i) : SparseRow{};
        const WholeRow dense{.values =
                                 problem.dense ? problem.dense->row(i) : std::span<const float>()};
        Lanes scores = products<2>(sparse, sparse_weights, bias);
        if (problem.dense) scores = products<4>(dense, dense_weights, scores);
        if (step_example(problem, problem.examples[i], scores, descend, step, losses, gaps)) {
            add_row(sparse_weights, sparse, step);
            add_row(dense_weights, dense, step);
            add_to(bias, 1, step);
        }
        if (at % run_length != 0 && at + 1 < problem.order.size()) continue;
        flush(losses, sums.losses);
        flush(gaps, sums.gaps);
    }
    Lanes squares{};
    for (std::size_t feature = problem.weights.size(); feature-- > 0;) {
        for (std::size_t k = 0; k < padding; ++k)
            squares[k] += problem.weights[feature][k] * problem.weights[feature][k];
        if (feature % run_length == 0) flush(squares, sums.squares);
    }
    return sums;
}

/// The product of two floats is exact in double precision, so fusing it changes no bit.
void add_dense_products(std::span<const float> row, const DenseMatrix& weights, double* sums) {
    constexpr hn::CappedTag<double, padding> doubles;
    constexpr hn::Rebind<float, decltype(doubles)> narrow;
    constexpr std::size_t step = hn::MaxLanes(doubles);
    for (std::size_t first = 0; first < weights.width; first += padding) {
        std::array<hn::Vec<decltype(doubles)>, padding / step> held;
        for (std::size_t k = 0; k < held.size(); ++k)
            held[k] = hn::LoadU(doubles, sums + first + k * step);
        for (std::size_t feature = 0; feature < row.size(); ++feature) {
            const float* factors = &weights.row(feature)[first];
            for (std::size_t k = 0; k < held.size(); ++k) {
                held[k] = hn::MulAdd(hn::Set(doubles, row[feature]),
                                     hn::PromoteTo(doubles, hn::LoadU(narrow, factors + k * step)),
                                     held[k]);
            }
        }
        for (std::size_t k = 0; k < held.size(); ++k)
            hn::StoreU(held[k], doubles, sums + first + k * step);
    }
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

HWY_EXPORT(add_dense_products);
void add_dense_products(std::span<const float> row, const DenseMatrix& weights, double* sums) {
    HWY_DYNAMIC_DISPATCH(add_dense_products)(row, weights, sums);
}

}  // namespace lexatlas::simd
#endif
