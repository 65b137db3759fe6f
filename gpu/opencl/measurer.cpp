#include "gpu/opencl/measurer.hpp"

#include "core/parallel.hpp"
#include "gpu/opencl/gpu.hpp"

namespace lexatlas::opencl {
namespace {

Index wants_distances(const TableSpec& spec) {
    return spec.measure == Measure::squared_distance ? 1 : 0;
}

class GivenMeasurer final : public Measurer {
public:
    GivenMeasurer(Gpu& gpu, const TableSpec& spec)
        : gpu_(gpu), width_(spec.width()), rows_(resident(gpu, spec.rows)) {}

    void measure(const Array<Index>& rows, const Array<Index>& lines,
                 const Table& table) const override {
        gpu_.run("direct/copy_rows", item_per(rows.size() * width_), rows, lines, rows.size(),
                 *rows_, width_, table);
    }

private:
    Gpu& gpu_;
    Index width_;
    SharedMatrix rows_;
};

class DenseMeasurer final : public Measurer {
public:
    DenseMeasurer(Gpu& gpu, const TableSpec& spec)
        : gpu_(gpu),
          width_(spec.width()),
          distances_(wants_distances(spec)),
          features_(spec.rows->shape().width),
          rows_(densify(spec.rows, features_, 1)),
          columns_(densify(spec.columns, 1, width_)) {}

    void measure(const Array<Index>& rows, const Array<Index>& lines,
                 const Table& table) const override {
        gpu_.run("direct/measure", item_per(divide_up(rows.size(), held) * width_), rows, lines,
                 rows.size(), rows_, columns_, features_, distances_, width_, table);
    }

private:
    [[nodiscard]] Array<float> densify(const Rows& rows, std::size_t row_step,
                                       std::size_t column_step) const {
        const std::size_t count = rows->shape().rows;
        Array<float> dense = zeros<float>(gpu_, count * features_);
        gpu_.run("direct/densify", team_per(count), *resident(gpu_, rows), count, row_step,
                 column_step, dense);
        return dense;
    }

    Gpu& gpu_;
    Index width_;
    Index distances_;
    std::size_t features_;
    Array<float> rows_;     ///< Rows x features.
    Array<float> columns_;  ///< Features x columns.
};

/// Rows as `root_scaled` has them, and their lengths.
struct ScaledRows {
    explicit ScaledRows(const Rows& rows)
        : matrix(copy_of(rows->host().sparse())), lengths(matrix.rows()) {
        parallel_for(matrix.rows(), [&](std::size_t row) {
            lengths[row] = static_cast<float>(std::sqrt(squared_norm(matrix.row(row))));
            for (auto at = matrix.offsets[row]; at < matrix.offsets[row + 1]; ++at)
                matrix.values[at] = root_scaled(matrix.values[at], lengths[row]);
        });
    }

    SparseMatrix matrix;
    Buffer<float> lengths;
};

/// The host makes the index, in less time than a driver takes to compile kernels that would.
class PostingsMeasurer final : public Measurer {
public:
    PostingsMeasurer(Gpu& gpu, const TableSpec& spec, const ScaledRows& rows,
                     const ScaledRows& columns)
        : gpu_(gpu),
          width_(spec.width()),
          distances_(wants_distances(spec)),
          rows_(gpu, rows.matrix),
          row_lengths_(gpu, rows.lengths),
          postings_(gpu, transpose(columns.matrix)),
          column_lengths_(gpu, columns.lengths) {}

    void measure(const Array<Index>& rows, const Array<Index>& lines,
                 const Table& table) const override {
        gpu_.run("postings/measure", group_per(rows.size() * divide_up(width_, band_columns)), rows,
                 lines, rows_, row_lengths_, postings_, column_lengths_, distances_, width_, table);
    }

private:
    Gpu& gpu_;
    Index width_;
    Index distances_;
    DeviceMatrix rows_;
    Array<float> row_lengths_;
    DeviceMatrix postings_;
    Array<float> column_lengths_;
};

}  // namespace

std::unique_ptr<Measurer> make_measurer(Gpu& gpu, const TableSpec& spec) {
    if (!spec.columns) return std::make_unique<GivenMeasurer>(gpu, spec);
    if (spec.layout == TableLayout::dense) return std::make_unique<DenseMeasurer>(gpu, spec);
    const ScaledRows rows(spec.rows);
    if (spec.columns == spec.rows) return std::make_unique<PostingsMeasurer>(gpu, spec, rows, rows);
    return std::make_unique<PostingsMeasurer>(gpu, spec, rows, ScaledRows(spec.columns));
}

}  // namespace lexatlas::opencl
