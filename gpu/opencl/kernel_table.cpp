#include "gpu/common/kernel_table.hpp"

#include "gpu/opencl/gpu.hpp"

namespace lexatlas::gpu {

using namespace opencl;

void GivenMeasurer::measure(Runtime& gpu, const Array<Index>& rows, const Array<Index>& lines,
                            const Table& table) const {
    run(gpu, "direct/copy_rows", item_per(rows.size() * table.width), rows, lines, rows.size(),
        *rows_, table.width, table.entries, table.stride);
}

void DenseMeasurer::measure(Runtime& gpu, const Array<Index>& rows, const Array<Index>& lines,
                            const Table& table) const {
    run(gpu, "direct/measure", item_per(divide_up(rows.size(), held) * table.width), rows, lines,
        rows.size(), rows_->values(), columns_, rows_->width(), static_cast<Index>(measure_),
        table.width, table.entries, table.stride);
}

std::unique_ptr<Measurer> make_product_measurer(Runtime& gpu, const TableSpec& spec) {
    return std::make_unique<DenseMeasurer>(gpu, spec);
}

Array<float> PostingsMeasurer::lengths_of(Runtime& gpu, const DeviceMatrix& matrix) {
    Array<float> lengths(gpu, matrix.rows());
    run(gpu, "postings/find_lengths", item_per(matrix.rows()), matrix, matrix.rows(), lengths);
    return lengths;
}

void PostingsMeasurer::finish_index(Runtime& gpu) {
    const Array<float>& values = postings_.values();
    run(gpu, "postings/scale_postings", item_per(values.size()), postings_.pattern()->columns,
        column_lengths_, values.size(), values);
}

void PostingsMeasurer::measure(Runtime& gpu, const Array<Index>& rows, const Array<Index>& lines,
                               const Table& table) const {
    run(gpu, "postings/measure", group_per(rows.size() * divide_up(table.width, band_columns)),
        rows, lines, *rows_, row_lengths_, postings_, column_lengths_, static_cast<Index>(measure_),
        table.width, table.entries, table.stride);
}

void GpuKernelTable::evaluate(const Kernel& /*kernel*/, const DoubleView& /*values*/) {
    decline(Role::kernel_products);
}

void GpuKernelTable::add_decisions(const Array<Index>& lines, const Array<double>& decisions) {
    const auto classes = static_cast<Index>(expansion_->classes());
    const Index lanes = std::min<Index>(std::bit_ceil(classes - 1), group_size);
    for (const Index second : {0, 1}) {
        run(gpu_, "expansion/expand",
            group_per(divide_up(lines.size(), held) * classes * divide_up(classes - 1, lanes)),
            table_.entries, table_.stride, lines, lines.size(),
            KernelFunction::of(expansion_->kernel), columns_, class_starts_, coefficients_, classes,
            lanes, second, decisions);
    }
}

}  // namespace lexatlas::gpu
