#include "svm/linear/linear_problem.hpp"

#include <numeric>

#include "core/parallel.hpp"

namespace lexatlas {

BiasedRows::BiasedRows(const Matrix& rows, float constant)
    : rows_(rows), constant_(constant), squares_(rows.rows()) {
    parallel_for(size(), [&](std::size_t row) {
        squares_[row] = squared_norm(rows.row(row)) + double{constant} * constant;
    });
}

// `transform_reduce` may regroup its sum, so that the additions overlap.
double BiasedRows::dot(std::size_t row, std::span<const double> weights) const {
    const auto [columns, values] = rows_.row(row);
    const double bias = constant_ * weights.back();
    if (rows_.dense())
        return std::transform_reduce(values.begin(), values.end(), weights.begin(), bias);
    return std::transform_reduce(
        values.begin(), values.end(), columns.begin(), bias, std::plus{},
        [&](float value, Index column) { return value * weights[column]; });
}

void BiasedRows::add(std::size_t row, double factor, std::span<double> sums) const {
    const auto [columns, values] = rows_.row(row);
    sums.back() += factor * constant_;
    if (rows_.dense()) {
        for (std::size_t i = 0; i < values.size(); ++i) sums[i] += factor * values[i];
    } else {
        for (std::size_t i = 0; i < values.size(); ++i) sums[columns[i]] += factor * values[i];
    }
}

SparseMatrix BiasedRows::columns() const {
    SparseMatrix all = rows_.dense() ? transpose(sparse_copy(rows_)) : transpose(rows_.sparse());
    for (Index row = 0; row < size() && constant_ != 0; ++row) all.push(row, constant_);
    all.end_row();
    return all;
}

}  // namespace lexatlas
