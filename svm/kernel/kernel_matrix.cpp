#include "svm/kernel/kernel_matrix.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"
#include "svm/kernel/tables.hpp"

namespace lexatlas {

KernelMatrix::KernelMatrix(const Kernel& kernel, const Rows& rows, const Rows& columns,
                           std::size_t block_rows, Device& device)
    : kernel_(kernel),
      device_(device),
      spec_(plan_table(kernel, rows, columns, device.free_memory())),
      fused_(device.kernels().fused_product(spec_, kernel, block_rows)) {
    const std::size_t memory = device.free_memory();
    const std::size_t per_line = line_bytes(spec_) + sizeof(double) * spec_.width();
    if (table_overhead(spec_) + per_line > memory) {
        throw DeviceError(fmt::format(
            "the kernel needs at least {} on the {}, which has {}; raise --memory",
            format_bytes(table_overhead(spec_) + per_line), device.name(), format_bytes(memory)));
    }
    const std::size_t wanted =
        std::max(device.kernels().limits().scratch_lines / 8 / per_line, 4 * thread_count());
    // Whole strips, so that products do not depend on the number of threads.
    const std::size_t strip = DenseOps::strip(block_rows);
    std::size_t most = (memory - table_overhead(spec_)) / 8 / per_line;
    if (most > strip) most -= most % strip;
    spec_.lines = std::clamp<std::size_t>(std::min(round_up(wanted, strip), most), 1, this->rows());
}

void KernelMatrix::evaluate(std::span<const Index> rows, const DoubleView& values) {
    if (!table_) table_ = device_.kernels().make_table(spec_);
    for (std::size_t first = 0; first < rows.size(); first += spec_.lines) {
        const std::size_t count = std::min(spec_.lines, rows.size() - first);
        table_->fill(rows.subspan(first, count), sequence(count));
        table_->evaluate(kernel_, values.some_rows(first, count));
    }
}

std::vector<double> KernelMatrix::multiply(std::span<const double> block) {
    DenseOps& ops = device_.dense();
    const DoubleMatrix factors = ops.make(block.size() / spec_.width(), spec_.width(), block);
    const DoubleMatrix result = ops.make(factors.rows, rows(), {});
    if (fused_) {
        fused_(factors, result);
        return ops.read(result);
    }
    if (!lines_.memory) lines_ = ops.make(spec_.lines, spec_.width(), {});
    for (Index first = 0; first < rows(); first += spec_.lines) {
        const DoubleView lines = lines_.some_rows(0, std::min(spec_.lines, rows() - first));
        evaluate(sequence(lines.rows, first), lines);
        ops.multiply(
            {.a = factors, .b = lines.transposed(), .c = result.some_columns(first, lines.rows)});
    }
    return ops.read(result);
}

}  // namespace lexatlas
