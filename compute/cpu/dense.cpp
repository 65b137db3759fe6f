#include "compute/cpu/dense.hpp"

#include <algorithm>
#include <cmath>

#include "compute/cpu/simd.hpp"
#include "core/parallel.hpp"

namespace lexatlas::cpu {
namespace {

constexpr std::size_t tile = DenseOps::tile;
/// Two tiles this deep stay in the second cache.
constexpr std::size_t depth = 256;

/// Copies rows to where the inner loop wants them: in `group`s, each column by column, padded with
/// zeros.
void pack(const DoubleView& part, std::size_t group, double* packed) {
    for (std::size_t first = 0; first < part.rows; first += group, packed += group * part.columns) {
        const std::size_t count = std::min(group, part.rows - first);
        if (count < group) std::fill_n(packed, group * part.columns, 0.0);
        for (std::size_t k = 0; k < part.columns; ++k) {
            for (std::size_t i = 0; i < count; ++i) packed[k * group + i] = *part.at(first + i, k);
        }
    }
}

void add_tile_products(double factor, const DoubleView& a, const DoubleView& b,
                       const DoubleView& c) {
    thread_local Buffer<double> left(tile * depth);
    thread_local Buffer<double> right(tile * depth);
    for (std::size_t k = 0; k < a.columns; k += depth) {
        const std::size_t count = std::min(depth, a.columns - k);
        pack(a.some_columns(k, count), simd::patch_rows, left.data());
        pack(b.some_columns(k, count), simd::patch_columns, right.data());
        for (std::size_t j = 0; j < c.columns; j += simd::patch_columns) {
            for (std::size_t i = 0; i < c.rows; i += simd::patch_rows) {
                const simd::Patch sums =
                    simd::patch_products(&left[i * count], &right[j * count], count);
                for (std::size_t at = 0; at < sums.size(); ++at) {
                    const std::size_t row = i + at / simd::patch_columns;
                    const std::size_t column = j + at % simd::patch_columns;
                    if (row < c.rows && column < c.columns) *c.at(row, column) += factor * sums[at];
                }
            }
        }
    }
}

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
        return {{.data = memory->data(), .rows = rows, .columns = columns, .row_step = columns},
                memory};
    }
    std::vector<double> read(const DoubleMatrix& matrix) override {
        return {matrix.data, matrix.data + matrix.rows * matrix.columns};
    }

    void add_products(double factor, const DoubleView& a, const DoubleView& b, const DoubleView& c,
                      bool lower) override {
        // A row or two is not worth packing the other side for.
        if (a.rows <= 2 && a.column_step == 1 && b.column_step == 1) {
            parallel_for(b.rows, [&](std::size_t j) {
                for (std::size_t i = 0; i < a.rows; ++i)
                    *c.at(i, j) += factor * simd::wide_dot(a.at(i, 0), b.at(j, 0), a.columns);
            });
            return;
        }
        const std::size_t across = divide_up(c.columns, tile);
        parallel_for(divide_up(c.rows, tile) * across, [&](std::size_t at) {
            const std::size_t i = at / across * tile;
            const std::size_t j = at % across * tile;
            if (lower && j > i) return;
            const std::size_t rows = std::min(tile, c.rows - i);
            const std::size_t columns = std::min(tile, c.columns - j);
            add_tile_products(factor, a.some_rows(i, rows), b.some_rows(j, columns),
                              c.some_rows(i, rows).some_columns(j, columns));
        });
    }

    void add_gram(const Rows& x, std::span<const double> weights, const DoubleView& c) override {
        constexpr std::size_t chunk = 2048;
        const SparseMatrix& matrix = x->host().sparse();
        const bool sparse = 5 * matrix.nonzeros() < matrix.rows() * matrix.width;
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
                make(std::min(chunk, matrix.rows() - first), matrix.width, {});
            parallel_for(part.rows, [&](std::size_t r) {
                const SparseRow row = matrix.row(first + r);
                const double scale = std::sqrt(weights[first + r]);
                for (std::size_t i = 0; i < row.size(); ++i)
                    *part.at(r, row.columns[i]) = scale * row.values[i];
            });
            add_products(1, part.transposed(), part.transposed(), c, true);
        }
    }

    void change_diagonal(const DoubleView& a, double factor,
                         std::span<const double> values) override {
        for (std::size_t i = 0; i < values.size(); ++i)
            *a.at(i, i) = *a.at(i, i) * factor + values[i];
    }

    void factor_tile(const DoubleView& a) override {
        for (std::size_t i = 0; i < a.rows; ++i) {
            for (std::size_t j = 0; j <= i; ++j) {
                double rest = *a.at(i, j);
                for (std::size_t k = 0; k < j; ++k) rest -= *a.at(i, k) * *a.at(j, k);
                *a.at(i, j) = j < i ? rest / *a.at(j, j) : std::sqrt(rest);
            }
        }
    }

    void solve_tile(const DoubleView& l, const DoubleView& x) override {
        // By columns of l, so that each step is one loop that the compiler can widen.
        std::array<double, tile * tile> columns{};
        for (std::size_t j = 0; j < l.rows; ++j) {
            for (std::size_t i = j; i < l.rows; ++i) columns[j * tile + i] = *l.at(i, j);
        }
        parallel_for(x.rows, [&](std::size_t r) {
            std::array<double, tile> row{};
            for (std::size_t j = 0; j < l.rows; ++j) row[j] = *x.at(r, j);
            for (std::size_t j = 0; j < l.rows; ++j) {
                const double solved = *x.at(r, j) = row[j] / columns[j * tile + j];
                for (std::size_t i = j + 1; i < l.rows; ++i)
                    row[i] -= solved * columns[j * tile + i];
            }
        });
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
