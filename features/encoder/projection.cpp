#include "features/encoder/projection.hpp"

#include <numeric>

#include "compute/cpu/blas.hpp"
#include "compute/cpu/simd.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"

namespace lexatlas {
namespace {

DenseView<float> view_of(DenseMatrix& matrix) {
    return {.data = matrix.values.data(), .rows = matrix.rows(), .columns = matrix.width};
}

/// Gram and Schmidt's method. A row that adds no direction becomes zeros.
void make_orthonormal(DenseMatrix& rows) {
    for (std::size_t r = 0; r < rows.rows(); ++r) {
        const std::span<float> row = rows.row(r);
        set_length_to_one(row);
        for (std::size_t earlier = 0; earlier < r; ++earlier) {
            const std::span<const float> axis = rows.row(earlier);
            const float along = std::transform_reduce(row.begin(), row.end(), axis.begin(), 0.0F);
            for (std::size_t c = 0; c < row.size(); ++c) row[c] -= along * axis[c];
        }
        if (std::transform_reduce(row.begin(), row.end(), row.begin(), 0.0F) < 1e-8F)
            std::ranges::fill(row, 0.0F);
        set_length_to_one(row);
    }
}

}  // namespace

// Subspace iteration: A <- orthonormal(A (X'X + ridge I)). The ridge keeps the axes that a small
// collection does not fill, so that a document unlike it still has somewhere to lie.
Projection::Projection(const DenseMatrix& vectors, std::size_t columns, std::uint64_t seed) {
    constexpr std::size_t enough = 10'000;
    constexpr int steps = 8;
    const std::size_t width = vectors.width;
    const std::size_t stride = divide_up(vectors.rows(), enough);
    const DenseView<const float> sample{.data = vectors.values.data(),
                                        .rows = divide_up(vectors.rows(), stride),
                                        .columns = width,
                                        .row_step = stride * width};
    DenseMatrix square{.width = width, .values = Buffer<float>(width * width)};
    constexpr std::size_t band = 32;
    parallel_for(divide_up(width, band), [&](std::size_t b) {
        const std::size_t count = std::min(band, width - b * band);
        cpu::multiply({.a = sample.transposed().some_rows(b * band, count),
                       .b = sample,
                       .c = view_of(square).some_rows(b * band, count)});
    });
    const float ridge = 0.01F * static_cast<float>(sample.rows) / static_cast<float>(width);
    for (std::size_t c = 0; c < width; ++c) square.row(c)[c] += ridge;

    DenseMatrix axes{.width = width, .values = Buffer<float>(std::min(columns, width) * width)};
    Random random(seed);
    for (float& value : axes.values) value = static_cast<float>(random.uniform() - 0.5);
    for (int step = 0; step < steps; ++step) {
        DenseMatrix before = axes;
        cpu::multiply({.a = view_of(before), .b = view_of(square), .c = view_of(axes)});
        make_orthonormal(axes);
    }
    const std::size_t padded = round_up(axes.rows(), simd::padding);
    axes_ = dense_copy(transpose(Matrix(std::move(axes))), padded);
}

Projection Projection::load(const ModelReader& file, std::size_t width) {
    Projection loaded;
    loaded.axes_.values = file.array<float, Buffer<float>>("projection");
    loaded.axes_.width = loaded.axes_.values.size() / width;
    file.require(loaded.columns() > 0 && loaded.columns() % simd::padding == 0 &&
                     loaded.axes_.values.size() % width == 0,
                 "projection");
    return loaded;
}

void Projection::save(ModelWriter& file) const {
    file.add("projection", axes_.values);
}

DenseMatrix Projection::apply(const DenseMatrix& vectors) const {
    DenseMatrix rows{.width = columns(), .values = Buffer<float>(vectors.rows() * columns())};
    parallel_ranges(vectors.rows(), [&](std::size_t first, std::size_t last) {
        std::vector<double> sums;
        for (std::size_t r = first; r < last; ++r) {
            sums.assign(columns(), 0);
            simd::add_dense_products(vectors.row(r), axes_, sums.data());
            std::ranges::transform(sums, rows.row(r).begin(),
                                   [](double sum) { return static_cast<float>(sum); });
            set_length_to_one(rows.row(r));
        }
    });
    return rows;
}

DenseMatrix leading_columns(const DenseMatrix& rows, std::size_t columns) {
    columns = std::min(columns, rows.width);
    DenseMatrix leading{.width = columns, .values = Buffer<float>(rows.rows() * columns)};
    parallel_for(rows.rows(), [&](std::size_t r) {
        std::ranges::copy(rows.row(r).first(columns), leading.row(r).begin());
        set_length_to_one(leading.row(r));
    });
    return leading;
}

}  // namespace lexatlas
