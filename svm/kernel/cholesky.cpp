#include "svm/kernel/cholesky.hpp"

#include <algorithm>

namespace lexatlas {

Cholesky::Cholesky(DoubleMatrix a, DenseOps& ops) : l_(std::move(a)), ops_(&ops) {
    // Each strip of columns takes what all before it have left to take, and is then divided by its
    // top.
    for (std::size_t first = 0; first < l_.rows; first += DenseOps::tile) {
        const std::size_t count = std::min(DenseOps::tile, l_.rows - first);
        const DoubleView rest = l_.some_rows(first, l_.rows - first);
        const DoubleView done = rest.some_columns(0, first);
        const DoubleView strip = rest.some_columns(first, count);
        ops.add_products(-1, done, done.some_rows(0, count), strip, false);
        ops.factor_tile(strip.some_rows(0, count));
        ops.solve_tile(strip.some_rows(0, count), strip.some_rows(count, strip.rows - count));
    }
}

void Cholesky::substitute(const DoubleView& lower, const DoubleView& x) const {
    for (std::size_t first = 0; first < lower.rows; first += DenseOps::tile) {
        const std::size_t count = std::min(DenseOps::tile, lower.rows - first);
        const DoubleView strip = lower.some_rows(first, count);
        ops_->add_products(-1, x.some_columns(0, first), strip.some_columns(0, first),
                           x.some_columns(first, count), false);
        ops_->solve_tile(strip.some_columns(first, count), x.some_columns(first, count));
    }
}

void Cholesky::whiten(const DoubleView& x) const {
    substitute(l_, x);
}

void Cholesky::solve(const DoubleView& x) const {
    whiten(x);
    // Read from its far corner, the transpose is a lower triangle again.
    const auto mirrored = [](const DoubleView& a) {
        return DoubleView{a.at(0, a.columns - 1), a.rows, a.columns, a.row_step, -a.column_step};
    };
    substitute(mirrored(mirrored(l_).transposed()), mirrored(x));
}

std::vector<double> Cholesky::solve(std::span<const double> rows) const {
    const DoubleMatrix x = ops_->make(rows.size() / l_.rows, l_.rows, rows);
    solve(x);
    return ops_->read(x);
}

std::vector<double> Cholesky::inverse_diagonal() const {
    // Entry i is the squared length of row i of inverse(l'), which is 0 before the diagonal.
    const std::size_t step =
        std::max<std::size_t>(round_up(l_.rows / 8, DenseOps::tile), DenseOps::tile);
    std::vector<double> diagonal;
    for (std::size_t first = 0; first < l_.rows; first += step) {
        const std::size_t rest = l_.rows - first;
        const DoubleMatrix x = ops_->make(std::min(step, rest), rest, {});
        ops_->change_diagonal(x, 0, std::vector<double>(x.rows, 1));
        substitute(l_.some_rows(first, rest).some_columns(first, rest), x);
        std::ranges::copy(ops_->row_squares(x), std::back_inserter(diagonal));
    }
    return diagonal;
}

}  // namespace lexatlas
