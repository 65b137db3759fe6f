#pragma once

#include <span>
#include <variant>
#include <vector>

#include "core/sparse_matrix.hpp"

namespace lexatlas {

/// Rows of equal length, one after another.
struct DenseMatrix {
    std::size_t width = 1;
    Buffer<float> values{};

    [[nodiscard]] std::size_t rows() const { return values.size() / width; }
    [[nodiscard]] std::span<const float> row(std::size_t number) const {
        return {values.data() + number * width, width};
    }
    [[nodiscard]] std::span<float> row(std::size_t number) {
        return {values.data() + number * width, width};
    }

    bool operator==(const DenseMatrix&) const = default;
    void serialize(auto& archive) { archive(width, values); }
};

/// Rows of features, sparse or dense. Code that only walks the rows need not know which.
class Matrix {
public:
    Matrix() = default;
    Matrix(SparseMatrix&& rows) : form_(std::move(rows)) {}  // NOLINT(*-explicit-*): it is one.
    Matrix(DenseMatrix&& rows);                              // NOLINT(*-explicit-*)

    /// Null unless the rows are dense.
    [[nodiscard]] const DenseMatrix* dense() const { return std::get_if<DenseMatrix>(&form_); }
    [[nodiscard]] DenseMatrix* dense() { return std::get_if<DenseMatrix>(&form_); }
    /// For rows that cannot be dense, such as those of terms.
    [[nodiscard]] const SparseMatrix& sparse() const { return std::get<SparseMatrix>(form_); }
    [[nodiscard]] SparseMatrix& sparse() { return std::get<SparseMatrix>(form_); }

    [[nodiscard]] std::size_t rows() const { return dense() ? dense()->rows() : sparse().rows(); }
    [[nodiscard]] std::size_t width() const { return dense() ? dense()->width : sparse().width; }
    /// All that are stored, so with the zeros of dense rows.
    [[nodiscard]] std::span<const float> values() const {
        return dense() ? dense()->values : sparse().values;
    }
    [[nodiscard]] std::size_t nonzeros() const { return values().size(); }
    /// A dense row lists every column.
    [[nodiscard]] SparseRow row(std::size_t number) const {
        if (!dense()) return sparse().row(number);
        return {.columns = every_column_, .values = dense()->row(number)};
    }
    [[nodiscard]] std::span<float> values_of(std::size_t number) {
        if (dense()) return dense()->row(number);
        return {sparse().values.data() + sparse().offsets[number], sparse().row(number).size()};
    }

    bool operator==(const Matrix&) const = default;
    void serialize(auto& archive) { archive(form_, every_column_); }

private:
    std::variant<SparseMatrix, DenseMatrix> form_;
    std::vector<Index> every_column_;
};

bool is_zero(std::span<const float> row);
/// A row of zeros stays so.
void set_length_to_one(std::span<float> row);

/// Dense if at least half of the entries are not 0, which is when that takes less memory.
Matrix in_smaller_form(Matrix matrix);

/// Dense rows lose their zeros.
SparseMatrix sparse_copy(const Matrix& matrix);
/// With zeros on the right, up to `width`.
DenseMatrix dense_copy(const Matrix& matrix, std::size_t width);

// These keep the form that they are given.

Matrix select_rows(const Matrix& matrix, std::span<const Index> rows);
Matrix transpose(const Matrix& matrix);
/// With zeros on the right, up to `width`.
Matrix widened(Matrix matrix, std::size_t width);
/// Dense if all the parts are, and equally wide.
Matrix stack(std::vector<Matrix> parts);

SparseMatrix sum_rows(const Matrix& matrix, std::span<const std::vector<Index>> sets);

}  // namespace lexatlas
