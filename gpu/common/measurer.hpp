#pragma once

#include "gpu/common/layouts.hpp"
#include "gpu/common/table.hpp"

namespace lexatlas::gpu {

/// Computes the lines of a kernel table. `measure` is the back end's launch.
class Measurer {
public:
    virtual ~Measurer() = default;
    /// Row `rows[i]` goes into line `lines[i]`.
    virtual void measure(Runtime& gpu, const Array<Index>& rows, const Array<Index>& lines,
                         const Table& table) const = 0;
};

/// For a precomputed kernel.
class GivenMeasurer final : public Measurer {
public:
    GivenMeasurer(Runtime& gpu, const TableSpec& spec) : rows_(resident(gpu, spec.rows)) {}

    void measure(Runtime& gpu, const Array<Index>& rows, const Array<Index>& lines,
                 const Table& table) const override;

private:
    SharedMatrix rows_;
};

class DenseMeasurer final : public Measurer {
public:
    DenseMeasurer(Runtime& gpu, const TableSpec& spec)
        : measure_(spec.measure), rows_(resident(gpu, spec.rows)) {
        const std::size_t features = rows_->width();
        columns_ = scattered(gpu, *resident(gpu, spec.columns == spec.rows ? rows_ : spec.columns),
                             1, spec.width());
        if (rows_->dense()) return;
        rows_ = std::make_shared<DeviceMatrix>(Pattern::full(gpu, rows_->rows(), features),
                                               scattered(gpu, *rows_, features, 1));
    }

    void measure(Runtime& gpu, const Array<Index>& rows, const Array<Index>& lines,
                 const Table& table) const override;

private:
    Measure measure_;
    SharedMatrix rows_;     ///< Dense.
    Array<float> columns_;  ///< Features x columns.
};

class PostingsMeasurer final : public Measurer {
public:
    PostingsMeasurer(Runtime& gpu, const TableSpec& spec)
        : PostingsMeasurer(gpu, spec, resident_sparse(gpu, spec.columns)) {}

    void measure(Runtime& gpu, const Array<Index>& rows, const Array<Index>& lines,
                 const Table& table) const override;

private:
    PostingsMeasurer(Runtime& gpu, const TableSpec& spec, const SharedMatrix& columns)
        : measure_(spec.measure),
          rows_(spec.rows == spec.columns ? columns : resident_sparse(gpu, spec.rows)),
          postings_(postings_of(gpu, columns)),
          row_lengths_(lengths_of(gpu, *rows_)),
          column_lengths_(lengths_of(gpu, *columns)) {
        finish_index(gpu);
    }

    // The back end's launches.

    static Array<float> lengths_of(Runtime& gpu, const DeviceMatrix& matrix);
    /// Scales the postings as `root_scaled` does, and finds the bands if the kernel wants them.
    void finish_index(Runtime& gpu);

    Measure measure_;
    SharedMatrix rows_;
    DeviceMatrix postings_;
    Array<float> row_lengths_;
    Array<float> column_lengths_;
    Array<Index> band_starts_;  ///< Per term: where its postings reach each band of columns.
};

/// The back end's, for `TableLayout::products`.
std::unique_ptr<Measurer> make_product_measurer(Runtime& gpu, const TableSpec& spec);

inline std::unique_ptr<Measurer> make_measurer(Runtime& gpu, const TableSpec& spec) {
    if (!spec.columns) return std::make_unique<GivenMeasurer>(gpu, spec);
    if (spec.layout == TableLayout::dense) return std::make_unique<DenseMeasurer>(gpu, spec);
    if (spec.layout == TableLayout::products) return make_product_measurer(gpu, spec);
    return std::make_unique<PostingsMeasurer>(gpu, spec);
}

}  // namespace lexatlas::gpu
