#include "core/matrix.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace lexatlas {
namespace {

DenseMatrix unfilled(std::size_t rows, std::size_t width) {
    return {.width = width, .values = Buffer<float>(rows * width)};
}

}  // namespace

Matrix::Matrix(DenseMatrix&& rows) : form_(std::move(rows)), every_column_(sequence(width())) {}

bool is_zero(std::span<const float> row) {
    return std::ranges::all_of(row, [](float value) { return value == 0; });
}

void set_length_to_one(std::span<float> row) {
    double squares = 0;
    for (const double value : row) squares += value * value;
    const double scale = squares > 0 ? 1 / std::sqrt(squares) : 0;
    for (float& value : row) value = static_cast<float>(value * scale);
}

Matrix in_smaller_form(Matrix matrix) {
    const std::size_t filled = matrix.nonzeros() - std::ranges::count(matrix.values(), 0.0F);
    const bool dense = filled > 0 && 2 * filled >= matrix.rows() * matrix.width();
    if (dense == (matrix.dense() != nullptr)) return matrix;
    return dense ? Matrix(dense_copy(matrix, matrix.width())) : Matrix(sparse_copy(matrix));
}

SparseMatrix sparse_copy(const Matrix& matrix) {
    if (!matrix.dense()) return copy_of(matrix.sparse());
    constexpr std::size_t band = 1024;
    std::vector<SparseMatrix> parts(matrix.rows() / band + 1);
    parallel_for(parts.size(), [&](std::size_t p) {
        SparseMatrix part{.width = matrix.width()};
        for (std::size_t r = p * band; r < std::min((p + 1) * band, matrix.rows()); ++r) {
            for (Index column = 0; const float value : matrix.dense()->row(r)) {
                if (value != 0) part.push(column, value);
                ++column;
            }
            part.end_row();
        }
        parts[p] = std::move(part);
    });
    return stack(parts);
}

DenseMatrix dense_copy(const Matrix& matrix, std::size_t width) {
    DenseMatrix copy = unfilled(matrix.rows(), width);
    parallel_for(matrix.rows(), [&](std::size_t r) {
        const SparseRow row = matrix.row(r);
        const std::span<float> target = copy.row(r);
        std::ranges::fill(target, 0.0F);
        for (std::size_t i = 0; i < row.size(); ++i) target[row.columns[i]] = row.values[i];
    });
    return copy;
}

Matrix select_rows(const Matrix& matrix, std::span<const Index> rows) {
    if (!matrix.dense()) return select_rows(matrix.sparse(), rows);
    DenseMatrix chosen = unfilled(rows.size(), matrix.width());
    parallel_for(rows.size(), [&](std::size_t i) {
        std::ranges::copy(matrix.dense()->row(rows[i]), chosen.row(i).begin());
    });
    return chosen;
}

Matrix transpose(const Matrix& matrix) {
    if (!matrix.dense()) return transpose(matrix.sparse());
    const DenseMatrix& rows = *matrix.dense();
    if (rows.values.empty()) return transpose(sparse_copy(matrix));
    // A band of rows stays in cache while each of its columns is written.
    constexpr std::size_t band = 64;
    DenseMatrix columns = unfilled(rows.width, rows.rows());
    parallel_for(divide_up(columns.width, band), [&](std::size_t b) {
        for (std::size_t c = 0; c < rows.width; ++c) {
            for (std::size_t r = b * band; r < std::min((b + 1) * band, columns.width); ++r)
                columns.row(c)[r] = rows.row(r)[c];
        }
    });
    return columns;
}

Matrix widened(Matrix matrix, std::size_t width) {
    if (matrix.width() == width) return matrix;
    if (matrix.dense() && width <= 2 * matrix.width()) return dense_copy(matrix, width);
    if (matrix.dense()) matrix = sparse_copy(matrix);
    matrix.sparse().width = width;
    return matrix;
}

Matrix stack(std::vector<Matrix> parts) {
    if (parts.size() == 1) return std::move(parts.front());
    const auto like_the_first = [&](const Matrix& part) {
        return part.dense() && part.width() == parts.front().width();
    };
    if (!parts.empty() && std::ranges::all_of(parts, like_the_first)) {
        DenseMatrix all{.width = parts.front().width()};
        for (const Matrix& part : parts)
            all.values.insert(all.values.end(), part.values().begin(), part.values().end());
        return all;
    }
    std::vector<SparseMatrix> sparse(parts.size());
    parallel_for(parts.size(), [&](std::size_t i) {
        Matrix part = std::move(parts[i]);
        sparse[i] = part.dense() ? sparse_copy(part) : std::move(part.sparse());
    });
    return stack(sparse);
}

SparseMatrix sum_rows(const Matrix& matrix, std::span<const std::vector<Index>> sets) {
    if (!matrix.dense()) return sum_rows(matrix.sparse(), sets);
    DenseMatrix sums = unfilled(sets.size(), matrix.width());
    parallel_for(sets.size(), [&](std::size_t s) {
        const std::span<float> sum = sums.row(s);
        std::ranges::fill(sum, 0.0F);
        for (const Index r : sets[s])
            std::ranges::transform(sum, matrix.dense()->row(r), sum.begin(), std::plus{});
    });
    return sparse_copy(std::move(sums));
}

}  // namespace lexatlas
