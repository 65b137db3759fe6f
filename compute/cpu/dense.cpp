#include "compute/cpu/dense.hpp"

#include <algorithm>
#include <cmath>

#include "compute/cpu/blas.hpp"
#include "core/parallel.hpp"

namespace lexatlas::cpu {
namespace {

// Eigen does the arithmetic. This file shares it among the threads, in parts that follow from sizes
// alone.

/// Triangles are halved until they are no larger than this. The rest of the work is products.
constexpr std::size_t small_triangle = 32;

/// With `lower`, the tiles above c's diagonal are left out.
void multiply_in_tiles(const DenseProduct<double>& whole, std::size_t height, std::size_t width,
                       bool lower = false) {
    const std::size_t across = divide_up(whole.c.columns, width);
    parallel_for(divide_up(whole.c.rows, height) * across, [&](std::size_t tile) {
        const std::size_t i = tile / across * height;
        const std::size_t j = tile % across * width;
        if (lower && j > i) return;
        const std::size_t rows = std::min(height, whole.c.rows - i);
        const std::size_t columns = std::min(width, whole.c.columns - j);
        DenseProduct<double> part = whole;
        part.a = whole.a.some_rows(i, rows);
        part.b = whole.b.some_columns(j, columns);
        part.c = whole.c.some_rows(i, rows).some_columns(j, columns);
        eigen().multiply_doubles(part);
    });
}

/// c += factor * a b. Large tiles spend less on packing, but a small matrix has too few of them.
void add_product(double factor, const DoubleView& a, const DoubleView& b, const DoubleView& c,
                 bool lower = false) {
    const std::size_t side = c.rows * c.columns < 1'000'000 ? 72 : 192;
    multiply_in_tiles({.a = a, .b = b, .c = c, .factor = factor, .kept = 1}, side, side, lower);
}

/// A lower triangle, as two that are half as large and the block between them.
struct Halves {
    explicit Halves(const DoubleView& l)
        : half(round_up(l.rows / 2, small_triangle)),
          rest(l.rows - half),
          top(l.some_rows(0, half).some_columns(0, half)),
          corner(l.some_rows(half, rest).some_columns(0, half)),
          bottom(l.some_rows(half, rest).some_columns(half, rest)) {}

    std::size_t half;
    std::size_t rest;
    DoubleView top;
    DoubleView corner;
    DoubleView bottom;
};

class CpuDenseOps final : public DenseOps {
public:
    DoubleMatrix make(std::size_t rows, std::size_t columns,
                      std::span<const double> values) override {
        const auto memory = std::make_shared<Buffer<double>>(values.begin(), values.end());
        memory->resize(rows * columns);
        if (values.empty())
            parallel_for(rows, [&](std::size_t r) {
                std::fill_n(memory->data() + r * columns, columns, 0.0);
            });
        return {{.data = memory->data(), .rows = rows, .columns = columns}, memory};
    }
    std::vector<double> read(const DoubleMatrix& matrix) override {
        return {matrix.data, matrix.data + matrix.rows * matrix.columns};
    }

    void multiply(const DenseProduct<double>& product) override {
        multiply_in_tiles(product, strip(SIZE_MAX), strip(product.c.rows));
    }
    void add_square(const DoubleView& a, const DoubleView& c) override {
        add_product(1, a, a.transposed(), c, true);
    }

    void add_gram(const Rows& x, std::span<const double> weights, const DoubleView& c) override {
        constexpr std::size_t chunk = 2048;
        const Matrix& matrix = x->host();
        const bool sparse = 5 * matrix.nonzeros() < matrix.rows() * matrix.width();
        for (std::size_t r = 0; sparse && r < matrix.rows(); ++r) {
            const SparseRow row = matrix.row(r);
            for (std::size_t i = 0; i < row.size(); ++i) {
                const double factor = weights[r] * row.values[i];
                for (std::size_t j = 0; j <= i; ++j)
                    *c.at(row.columns[i], row.columns[j]) += factor * row.values[j];
            }
        }
        for (std::size_t first = 0; !sparse && first < matrix.rows(); first += chunk) {
            const DoubleMatrix part =
                make(std::min(chunk, matrix.rows() - first), matrix.width(), {});
            parallel_for(part.rows, [&](std::size_t r) {
                const SparseRow row = matrix.row(first + r);
                const double scale = std::sqrt(weights[first + r]);
                for (std::size_t i = 0; i < row.size(); ++i)
                    *part.at(r, row.columns[i]) = scale * row.values[i];
            });
            add_square(part.transposed(), c);
        }
    }

    void change_diagonal(const DoubleView& a, double factor,
                         std::span<const double> values) override {
        for (std::size_t i = 0; i < values.size(); ++i)
            *a.at(i, i) = *a.at(i, i) * factor + values[i];
    }

    bool factor(const DoubleView& a) override {
        if (a.rows <= small_triangle) return eigen().factor(a);
        const Halves parts(a);
        if (!factor(parts.top)) return false;
        divide(parts.corner, parts.top, true);
        add_product(-1, parts.corner, parts.corner.transposed(), parts.bottom, true);
        return factor(parts.bottom);
    }

    void divide(const DoubleView& x, const DoubleView& l, bool transpose) override {
        if (l.rows <= small_triangle) {
            constexpr std::size_t together = 128;
            parallel_for(divide_up(x.rows, together), [&](std::size_t part) {
                const std::size_t first = part * together;
                eigen().divide(x.some_rows(first, std::min(together, x.rows - first)), l,
                               transpose);
            });
            return;
        }
        const Halves parts(l);
        const DoubleView left = x.some_columns(0, parts.half);
        const DoubleView right = x.some_columns(parts.half, parts.rest);
        if (transpose) {
            divide(left, parts.top, true);
            add_product(-1, left, parts.corner.transposed(), right);
            divide(right, parts.bottom, true);
        } else {
            divide(right, parts.bottom, false);
            add_product(-1, right, parts.corner, left);
            divide(left, parts.top, false);
        }
    }

    std::vector<double> row_squares(const DoubleView& a) override {
        std::vector<double> squares(a.rows);
        parallel_for(a.rows, [&](std::size_t r) {
            for (std::size_t c = 0; c < a.columns; ++c) squares[r] += *a.at(r, c) * *a.at(r, c);
        });
        return squares;
    }
};

}  // namespace

std::unique_ptr<DenseOps> make_dense_ops() {
    return std::make_unique<CpuDenseOps>();
}

}  // namespace lexatlas::cpu
