#pragma once

#include <concepts>
#include <cstddef>

#include "compute/ops/arithmetic.hpp"

namespace lexatlas {

/// Part of a dense matrix on some device. One of its steps is 1, as BLAS wants, and a transpose
/// costs nothing.
template <class T>
struct DenseView {
    T* data = nullptr;
    std::size_t rows = 0;
    std::size_t columns = 0;
    std::size_t row_step = columns;
    std::size_t column_step = 1;

    [[nodiscard]] LEXATLAS_SHARED T* at(std::size_t row, std::size_t column) const {
        return data + row * row_step + column * column_step;
    }
    [[nodiscard]] DenseView some_rows(std::size_t first, std::size_t count) const {
        return {at(first, 0), count, columns, row_step, column_step};
    }
    [[nodiscard]] DenseView some_columns(std::size_t first, std::size_t count) const {
        return {at(0, first), rows, count, row_step, column_step};
    }
    [[nodiscard]] DenseView transposed() const {
        return {data, columns, rows, column_step, row_step};
    }
    /// Whether it is row-major. If not, its transpose is.
    [[nodiscard]] bool by_rows() const { return column_step == 1 && row_step >= columns; }

    template <std::same_as<const T> ReadOnly>
    operator DenseView<ReadOnly>() const {
        return {data, rows, columns, row_step, column_step};
    }
};

using DoubleView = DenseView<double>;

/// c = factor * a b + kept * c. If `kept` is 0, c is not read.
template <class T>
struct DenseProduct {
    DenseView<const T> a{};
    DenseView<const T> b{};
    DenseView<T> c{};
    T factor = 1;
    T kept = 0;

    /// The same, as c' = b' a'.
    [[nodiscard]] DenseProduct transposed() const {
        return {b.transposed(), a.transposed(), c.transposed(), factor, kept};
    }
};

}  // namespace lexatlas
