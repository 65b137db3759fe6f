#include "svm/smo/decisions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"
#include "svm/kernel/tables.hpp"

namespace lexatlas {
namespace {

TableSpec plan_lines(std::span<const Decider> deciders, const Rows& columns, const Rows& rows,
                     Device& device) {
    Kernel widest = deciders.front().expansion->kernel;
    std::size_t largest = 0;
    for (const Decider& decider : deciders) {
        widest.gamma = std::max(widest.gamma, decider.expansion->kernel.gamma);
        largest = std::max(
            largest, decider.expansion->coefficients.size() + decider.expansion->columns.size());
    }
    const std::size_t memory = device.free_memory();
    TableSpec spec = plan_table(widest, rows, columns, memory);
    const std::size_t fixed = table_overhead(spec) + sizeof(double) * largest;
    const std::size_t per_line =
        line_bytes(spec) + sizeof(double) * (deciders.front().rho.size() + 2);
    if (fixed + per_line > memory) {
        throw DeviceError(
            fmt::format("predicting needs at least {} on the {}, which has {}; raise --memory",
                        format_bytes(fixed + per_line), device.name(), format_bytes(memory)));
    }
    const std::size_t wanted =
        std::max(device.kernels().limits().scratch_lines / per_line, 16 * thread_count());
    spec.lines = std::min({wanted, (memory - fixed) / per_line, rows->shape().rows});
    return spec;
}

}  // namespace

Work deciding_work(const Matrix& columns, std::size_t rows, std::size_t classes,
                   std::size_t deciders) {
    constexpr double seconds_per_value = 6e-10;
    constexpr double seconds_per_coefficient = 1.5e-10;
    const auto entries = static_cast<double>(rows * columns.rows());
    const double expanding =
        entries * (seconds_per_value + seconds_per_coefficient * static_cast<double>(classes - 1));
    return {.core_seconds = table_work(columns, entries).core_seconds +
                            expanding * static_cast<double>(deciders),
            .gpu_cores = 150};
}

void decide(std::span<const Decider> deciders, const Rows& columns, const Rows& rows,
            const DecisionSink& sink, Device& device) {
    const std::size_t count = rows->shape().rows;
    if (count == 0) return;
    const TableSpec spec = plan_lines(deciders, columns, rows, device);
    const auto table = device.kernels().make_table(spec);
    for (Index first = 0; first < count; first += spec.lines) {
        const std::vector<Index> lines = sequence(std::min(spec.lines, count - first));
        table->fill(sequence(lines.size(), first), lines);
        for (std::size_t d = 0; d < deciders.size(); ++d) {
            const std::vector<double>& rho = deciders[d].rho;
            Buffer<double> values = table->expand(deciders[d].expansion, lines);
            parallel_for(lines.size(), [&](std::size_t i) {
                const std::span decisions(&values[i * rho.size()], rho.size());
                std::ranges::transform(decisions, rho, decisions.begin(), std::minus{});
                if (!std::ranges::all_of(decisions,
                                         [](double value) { return std::isfinite(value); })) {
                    throw Error(
                        "the kernel's values overflow; scale the data as it was for training");
                }
                sink(d, first + i, decisions);
            });
        }
    }
}

}  // namespace lexatlas
