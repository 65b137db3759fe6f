#include "svm/linear/naive_bayes.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "core/parallel.hpp"

namespace lexatlas {
namespace {

void add_row(const SparseRow& a, float factor, const SparseRow& b, float negligible,
             SparseMatrix& sums) {
    for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
        const Index column = std::min(i < a.size() ? a.columns[i] : no_index,
                                      j < b.size() ? b.columns[j] : no_index);
        float sum = i < a.size() && a.columns[i] == column ? a.values[i++] : 0;
        if (j < b.size() && b.columns[j] == column) sum += factor * b.values[j++];
        if (std::abs(sum) > negligible) sums.push(column, sum);
    }
    sums.end_row();
}

}  // namespace

SparseMatrix class_sums(const Examples& examples, std::span<const float> weights) {
    std::vector<std::vector<Index>> members(examples.classes.width);
    for (Index row = 0; row < examples.size(); ++row) {
        if (weights[row] == 0) continue;
        for (const Index c : examples.classes.row(row).columns) members[c].push_back(row);
    }
    const Matrix& terms = examples.features.sparse->host();
    if (examples.counts.empty()) return transpose(sum_rows(terms, members));
    Matrix repeated = sparse_copy(terms);
    parallel_for(repeated.rows(), [&](std::size_t row) {
        for (float& value : repeated.values_of(row)) value *= examples.counts[row];
    });
    return transpose(sum_rows(repeated, members));
}

// ln p(t | c) = ln(1 + s_tc / a) - ln(s_c + a T) + a constant, of which the first part is sparse.
NaiveBayes::NaiveBayes(SparseMatrix sums, std::span<const float> factors, bool binary)
    : weights(std::move(sums)) {
    constexpr float smoothing = 0.005F;
    parallel_for(weights.rows(), [&](std::size_t term) {
        for (auto at = weights.offsets[term]; at < weights.offsets[term + 1]; ++at)
            weights.values[at] *= factors[term];
    });
    for (const double total : column_totals(weights))
        shifts.push_back(
            static_cast<float>(-std::log(total + smoothing * static_cast<double>(weights.rows()))));
    const float mean =
        std::accumulate(shifts.begin(), shifts.end(), 0.0F) / static_cast<float>(shifts.size());
    for (float& shift : shifts) shift -= mean;
    parallel_for(weights.nonzeros(), [&](std::size_t at) {
        weights.values[at] = std::log1p(weights.values[at] / smoothing);
    });
    if (binary) {
        const SparseMatrix both = std::exchange(weights, {.width = 1});
        for (std::size_t term = 0; term < both.rows(); ++term) {
            const SparseRow row = both.row(term);
            float difference = 0;
            for (std::size_t i = 0; i < row.size(); ++i)
                difference += row.values[i] * (row.columns[i] == 1 ? 0.5F : -0.5F);
            weights.push(0, difference);
            weights.end_row();
        }
        shifts = {shifts[1]};
    }
    weights.end_row();  // No biases.
}

SparseMatrix add_scaled(const SparseMatrix& left, float factor, const SparseMatrix& right,
                        float negligible) {
    constexpr std::size_t band_rows = 4096;
    std::vector<SparseMatrix> bands(divide_up(left.rows(), band_rows), {.width = left.width});
    parallel_for(bands.size(), [&](std::size_t band) {
        const std::size_t first = band * band_rows;
        const std::size_t last = std::min(first + band_rows, left.rows());
        const auto entries = [&](const SparseMatrix& matrix) {
            return matrix.offsets[std::min(last, matrix.rows())] -
                   matrix.offsets[std::min(first, matrix.rows())];
        };
        bands[band].columns.reserve(entries(left) + entries(right));
        bands[band].values.reserve(bands[band].columns.capacity());
        for (std::size_t r = first; r < last; ++r) {
            const bool term = r + 1 < right.rows();
            add_row(left.row(r), factor, term ? right.row(r) : SparseRow{}, term ? negligible : 0,
                    bands[band]);
        }
    });
    return stack(bands);
}

}  // namespace lexatlas
