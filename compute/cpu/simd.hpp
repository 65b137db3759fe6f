#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "compute/ops/arithmetic.hpp"
#include "compute/ops/kernel_ops.hpp"
#include "compute/ops/smo_step.hpp"
#include "core/matrix.hpp"

// The inner loops of the CPU back end. Each is compiled for several instruction sets, and the best
// that the processor has is chosen at run time.

namespace lexatlas::simd {

/// Arrays that a function calls "padded" are a multiple of this long, so no loop has a remainder.
inline constexpr std::size_t padding = 16;

const char* instruction_set();

// ---- Maps ----

/// The units that one pass over the documents scores: two cache lines a term.
inline constexpr std::size_t tile_units = 64;

/// The two best units so far.
struct Leaders {
    float best_score = -INFINITY;
    float second_score = -INFINITY;
    Index best = no_index;
    Index second = no_index;
    float cosine = 0;
};

/// sums[u] = document . column u of `tile`, which is terms x `tile_units`.
void tile_products(const SparseRow& document, const Bfloat16* tile, float* sums);

/// Offers the units from `first_unit` on, with score = sums * scales + bonus. Padded.
void offer_units(const float* sums, const float* scales, const float* bonus, std::size_t count,
                 Index first_unit, Leaders& leaders);

/// sums += factor * row. Padded.
void add_scaled(float factor, const float* row, std::size_t count, float* sums);
void add_scaled_bfloat16(float factor, const Bfloat16* row, std::size_t count, float* sums);
/// The same for every other one of `factors`, and of rows of sums that begin `step` apart.
void add_to_alternate_rows(std::span<const float> factors, const float* row, std::size_t count,
                           float* sums, std::size_t step);

/// Rounds a term's weights into its place in each tile, `tile_stride` apart, and adds their
/// squares to `squares`. `count` is a multiple of `tile_units`.
void store_weights(const float* weights, std::size_t count, Bfloat16* tiles,
                   std::size_t tile_stride, float* squares);

struct ClusterArrays {
    std::size_t count;
    std::size_t stride;        ///< The clusters, padded.
    const float* scales;       ///< Per term, for `fixed_share`.
    const std::int32_t* sums;  ///< Terms x `stride`.
    const float* masses;
    float prior;
};

/// The gains that `Partitions` describes, without noise, of a document that is now in cluster
/// `own`. The result is the same to the bit on every processor. `rough` is as for `Noise`, and adds
/// a constant.
void cluster_gains(const SparseRow& shares, float mass, const ClusterArrays& clusters, Index own,
                   bool rough, float* gains);

// ---- Linear machines ----

/// One number for each of the columns that are solved together: a cache line.
using Lanes = std::array<float, padding>;

struct DualExample {
    Lanes alpha;
    std::uint32_t positive_lanes;  ///< One bit each.
    float weight;
    float square;  ///< Of its row, with the constant 1.
};

struct DualProblem {
    const SparseMatrix* sparse;  ///< Either block may be null.
    const DenseMatrix* dense;
    std::span<const Index> order;
    const Lanes& costs;
    bool hinge;
    DualExample* examples;
    std::span<Lanes> weights;  ///< Per feature, and then the biases.
};

struct DualSums {
    std::array<double, padding> losses{};
    std::array<double, padding> gaps{};
    std::array<double, padding> squares{};  ///< Of the weights, at the end.
};

/// Visits the examples in order, and with `descend` makes each one's alphas optimal in turn.
DualSums dual_pass(const DualProblem& problem, bool descend);

/// sums += row * weights, feature by feature. The weights' rows are padded, and so are the sums.
void add_dense_products(std::span<const float> row, const DenseMatrix& weights, double* sums);

// ---- Kernel machines ----

/// line[c] = the measure of `row` and column c of `dense`, which is features x `count`. Padded.
void dense_measures(std::span<const float> row, const float* dense, std::size_t count,
                    Measure measure, float* line);

struct ScaledRow {
    float factor;
    const float* values;
};

/// sums[c] = sum over the rows of the integer nearest to factor * values[c]. Padded.
void fixed_products(std::span<const ScaledRow> rows, std::size_t count, std::int32_t* sums);

/// Turns fixed-point cosines into measures, given the length of the row and of each column.
/// Padded.
void measures_from_cosines(const std::int32_t* cosines, float length, const float* lengths,
                           std::size_t count, Measure measure, float* line);

/// values[i] = K(line[columns[i]]), or K(line[i]) with no `columns`. Padded.
void kernel_values(const Kernel& kernel, const float* line, const Index* columns, std::size_t count,
                   float* values);

/// sums += factor * values. Padded.
void add_scaled_wide(double factor, const float* values, std::size_t count, double* sums);

/// sums[p] += sum over s of values[s] * coefficients[s][p], with `width` coefficients a row.
void weighted_rows(std::span<const float> values, const double* coefficients, std::size_t width,
                   double* sums);

/// The variables of an SMO solver, padded. A barrier is 0 where a variable may move that way, and
/// infinite where it may not.
struct SmoArrays {
    std::size_t count;
    double* slopes;
    const float* rise_barriers;
    const float* fall_barriers;
    const float* diagonal;
};

/// slopes -= step * (rising_row - falling_row). Returns the variable with the largest slope among
/// those that can rise, or `no_index`. Slopes are compared in single precision, less `offset`.
Index step_and_find_rising(const SmoArrays& arrays, double step, const float* rising_row,
                           const float* falling_row, double offset);

struct Falling {
    Index variable = no_index;
    float gain = 0;  ///< (slope difference)^2 / curvature: twice what a full step would gain.
    float gap = 0;   ///< The largest slope difference.
};

/// The best partner for a rising variable with this slope, diagonal entry and kernel row.
Falling find_falling(const SmoArrays& arrays, double slope, float diagonal, const float* row);

}  // namespace lexatlas::simd
