#include "svm/kernel/cholesky.hpp"

#include <algorithm>
#include <cmath>

namespace lexatlas {

Cholesky::Cholesky(DoubleMatrix a, DenseOps& ops) : l_(std::move(a)), ops_(&ops) {
    if (!ops.factor(l_)) ops.change_diagonal(l_, NAN, std::vector<double>(l_.rows));
}

void Cholesky::whiten(const DoubleView& x) const {
    ops_->divide(x, l_, true);
}

void Cholesky::solve(const DoubleView& x) const {
    whiten(x);
    ops_->divide(x, l_, false);
}

std::vector<double> Cholesky::solve(std::span<const double> rows) const {
    const DoubleMatrix x = ops_->make(rows.size() / l_.rows, l_.rows, rows);
    solve(x);
    return ops_->read(x);
}

std::vector<double> Cholesky::inverse_diagonal() const {
    // Entry i is the squared length of row i of inverse(l'), which is 0 before the diagonal.
    const std::size_t step = round_up(l_.rows / 8 + 1, 64);
    std::vector<double> diagonal;
    for (std::size_t first = 0; first < l_.rows; first += step) {
        const std::size_t rest = l_.rows - first;
        const DoubleMatrix x = ops_->make(std::min(step, rest), rest, {});
        ops_->change_diagonal(x, 0, std::vector<double>(x.rows, 1));
        ops_->divide(x, l_.some_rows(first, rest).some_columns(first, rest), true);
        std::ranges::copy(ops_->row_squares(x), std::back_inserter(diagonal));
    }
    return diagonal;
}

}  // namespace lexatlas
