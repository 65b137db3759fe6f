#include "compute/cpu/kernel_table.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>

#include "compute/cpu/decomposition.hpp"
#include "compute/cpu/measurer.hpp"
#include "compute/cpu/smo.hpp"
#include "core/parallel.hpp"

namespace lexatlas::cpu {
namespace {

class CpuKernelTable final : public KernelTable {
public:
    explicit CpuKernelTable(const TableSpec& spec)
        : measurer_(make_measurer(spec)),
          stride_(round_up(spec.width(), simd::padding)),
          // Whole vectors are read from any column on.
          entries_(spec.lines * stride_ + simd::padding) {}

    void fill(std::span<const Index> rows, std::span<const Index> lines) override {
        parallel_ranges(rows.size(), [&](std::size_t first, std::size_t last) {
            std::vector<float*> targets;
            for (std::size_t i = first; i < last; ++i) {
                targets.push_back(entries_.data() + lines[i] * stride_);
            }
            measurer_->measure(rows.subspan(first, last - first), targets);
        });
    }

    void evaluate(const Kernel& kernel, const DoubleView& values) override {
        parallel_ranges(values.rows, [&](std::size_t first, std::size_t last) {
            Buffer<float> line(stride_);
            for (std::size_t i = first; i < last; ++i) {
                simd::kernel_values(kernel, view().line(i), nullptr, stride_, line.data());
                for (std::size_t c = 0; c < values.columns; ++c) *values.at(i, c) = line[c];
            }
        });
    }

    QpResults solve(std::span<const QpTask> tasks) override {
        std::vector<std::size_t> starts{0};
        for (const QpTask& task : tasks) starts.push_back(starts.back() + task.size());
        QpResults results{.state = {.alpha = Buffer<double>(starts.back()),
                                    .gradient = Buffer<double>(starts.back())},
                          .progress = std::vector<QpProgress>(tasks.size())};
        tbb::enumerable_thread_specific<SmoSolver> solvers;
        parallel_tasks(tasks.size(), [&](std::size_t t) {
            SmoProblem problem = starting_point(tasks[t]);
            results.progress[t] =
                solvers.local().solve(view(), tasks[t], 0, tasks[t].max_iterations, problem);
            store_point(problem, tasks[t], starts[t], results.state);
        });
        return results;
    }

    std::unique_ptr<Decomposition> decompose(std::span<const QpTask> tasks,
                                             std::size_t size) override {
        return make_decomposition(view(), tasks, size);
    }

    Buffer<double> expand(const std::shared_ptr<const Expansion>& expansion,
                          std::span<const Index> lines) override {
        std::vector<Index> columns = expansion->columns;
        columns.resize(columns.size() + simd::padding);
        Buffer<double> decisions(lines.size() * expansion->pairs());
        // A few lines at a time, so that a class's coefficients are read from the cache.
        constexpr std::size_t together = 8;
        parallel_for(divide_up(lines.size(), together), [&](std::size_t group) {
            const std::size_t first = group * together;
            expand_lines(*expansion, columns,
                         lines.subspan(first, std::min(together, lines.size() - first)),
                         &decisions[first * expansion->pairs()]);
        });
        return decisions;
    }

private:
    [[nodiscard]] TableView view() const { return {.entries = entries_.data(), .stride = stride_}; }

    void expand_lines(const Expansion& expansion, std::span<const Index> columns,
                      std::span<const Index> lines, double* decisions) const {
        const std::size_t classes = expansion.classes();
        const std::size_t others = classes - 1;
        std::fill_n(decisions, lines.size() * expansion.pairs(), 0.0);
        Buffer<float> values;
        std::vector<double> sums(others);
        for (std::size_t a = 0; a < classes; ++a) {
            const std::size_t first = expansion.class_starts[a];
            const std::size_t count = expansion.class_starts[a + 1] - first;
            values.resize(round_up(count, simd::padding));
            const Index* const places = &columns[first];
            const bool consecutive =
                std::adjacent_find(places, places + count,
                                   [](Index x, Index y) { return y != x + 1; }) == places + count;
            for (std::size_t i = 0; i < lines.size(); ++i) {
                simd::kernel_values(expansion.kernel,
                                    view().line(lines[i]) + (consecutive ? places[0] : 0),
                                    consecutive ? nullptr : places, values.size(), values.data());
                std::ranges::fill(sums, 0.0);
                simd::weighted_rows({values.data(), count},
                                    expansion.coefficients.data() + first * others, others,
                                    sums.data());
                for (std::size_t k = 0; k < others; ++k) {
                    decisions[i * expansion.pairs() + pair_of_coefficient(a, k, classes)] +=
                        sums[k];
                }
            }
        }
    }

    std::unique_ptr<Measurer> measurer_;
    std::size_t stride_;
    Buffer<float> entries_;
};

}  // namespace

std::unique_ptr<KernelTable> make_table(const TableSpec& spec) {
    return std::make_unique<CpuKernelTable>(spec);
}

}  // namespace lexatlas::cpu
