#include "svm/smo/qp_solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t variable_bytes = 25;      // A row, a sign, a weight, a value and a slope.
constexpr std::size_t bookkeeping_bytes = 256;  // Per task.
constexpr std::size_t smallest_working_set = 8;
/// Enough tasks at a time to fill any device, and little enough to copy.
constexpr std::size_t most_task_memory = std::size_t{1} << 30;

std::size_t working_set_bytes(std::size_t size) {
    return size * (sizeof(float) * size + 64);
}

}  // namespace

QpSolver::QpSolver(TableSpec spec, std::size_t largest_task, Device& device)
    : limits_(device.kernels().limits()), rows_(spec.width()), working_set_(limits_.working_set) {
    const std::size_t memory = device.free_memory();
    const std::size_t fixed =
        table_overhead(spec) + bookkeeping_bytes + 2 * variable_bytes * largest_task;
    const auto least = [&] {
        return fixed + working_set_bytes(working_set_) +
               std::min(rows_, working_set_) * line_bytes(spec);
    };
    while (least() > memory && working_set_ > smallest_working_set) working_set_ /= 2;
    if (least() > memory) {
        throw DeviceError(fmt::format(
            "training on {} needs at least {} on the {}, which has {}; raise --memory",
            counted(rows_, "row"), format_bytes(least()), device.name(), format_bytes(memory)));
    }
    // A tenth of the rest is for running several tasks at a time.
    const std::size_t spare = memory - least();
    spec.lines = std::min(
        rows_, working_set_ + (spare - std::min(spare / 10, most_task_memory)) / line_bytes(spec));
    task_memory_ = std::min((memory - table_overhead(spec) - spec.lines * line_bytes(spec)) / 2,
                            most_task_memory);
    table_ = device.kernels().make_table(spec);
    cache_ = std::make_unique<LineCache>(*table_, rows_, spec.lines);
    first_lines_ = first_lines(spec, device);
}

std::vector<double> QpSolver::evaluate(const Kernel& kernel, std::span<const Index> rows,
                                       std::span<const double> coefficients,
                                       std::span<const Index> places) {
    const auto expansion = std::make_shared<Expansion>(Expansion{.kernel = kernel});
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (coefficients[i] == 0) continue;
        expansion->columns.push_back(rows[i]);
        expansion->coefficients.push_back(coefficients[i]);
    }
    const auto count = static_cast<Index>(expansion->columns.size());
    expansion->class_starts = {0, count, count};
    std::vector<double> values;
    while (values.size() < places.size()) {
        const auto some =
            places.subspan(values.size(), std::min(cache_->lines(), places.size() - values.size()));
        const Buffer<double> more = table_->expand(expansion, cache_->load(some));
        values.insert(values.end(), more.begin(), more.end());
    }
    return values;
}

void QpSolver::add_quadratic_gradient(QpTask& task) {
    const QpVariables& variables = *task.variables;
    std::vector<double> coefficients = task.alpha;
    for (std::size_t i = 0; i < task.size(); ++i) coefficients[i] *= variables.signs[i];
    const std::vector<double> values =
        evaluate(task.kernel, variables.rows, coefficients, variables.rows);
    for (std::size_t i = 0; i < task.size(); ++i)
        task.gradient[i] += variables.signs[i] * values[i];
}

std::size_t QpSolver::task_bytes(const QpTask& task, bool whole) const {
    return bookkeeping_bytes + variable_bytes * task.size() +
           (whole ? 0 : working_set_bytes(working_set_));
}

void QpSolver::solve(std::vector<QpTask> tasks, const Sink& sink) {
    if (tasks.size() == 1 && tasks.front().size() > limits_.whole_task)
        cache_->spare_lines(first_lines_);
    for (QpTask& task : tasks) {
        if (!task.alpha.empty()) add_quadratic_gradient(task);
    }
    const std::uint64_t first_steps = tasks.size() == 1 ? approach(tasks.front()) : 0;
    const auto is_whole = [&](const QpTask& task) {
        return cache_->complete() && task.size() <= limits_.whole_task;
    };
    // Largest first, so that the last to finish are short.
    std::vector<Index> order = sequence(tasks.size());
    std::ranges::stable_sort(order, std::greater{}, [&](Index t) { return tasks[t].size(); });

    for (std::size_t next = 0; next < order.size();) {
        const std::size_t first = next;
        const bool whole = is_whole(tasks[order[first]]);
        std::vector<QpTask> batch;
        std::vector<std::size_t> starts{0};
        for (std::size_t bytes = 0; next < order.size() && is_whole(tasks[order[next]]) == whole;
             ++next) {
            bytes += task_bytes(tasks[order[next]], whole);
            // Tasks that took turns at a partial cache would only evict each other's rows.
            if (!batch.empty() && (bytes > task_memory_ || !cache_->complete())) break;
            batch.push_back(std::move(tasks[order[next]]));
            starts.push_back(starts.back() + batch.back().size());
        }
        QpResults results = whole ? solve_whole(batch) : solve_by_parts(batch);
        results.progress.front().iterations += first_steps;
        parallel_for(batch.size(), [&](std::size_t i) {
            sink(order[first + i],
                 std::span(results.state.alpha).subspan(starts[i], batch[i].size()),
                 std::span(results.state.gradient).subspan(starts[i], batch[i].size()),
                 results.progress[i]);
        });
    }
}

QpResults QpSolver::solve_whole(std::span<const QpTask> tasks) {
    cache_->load(sequence(rows_));
    return table_->solve(tasks);
}

QpSolver::Rounds QpSolver::take_rounds(Decomposition& decomposition, std::span<const Index> tasks,
                                       bool several) {
    stop_if_asked();
    if (several && limits_.rounds_together > 1 && cache_->complete()) {
        // By then most of the other rows will be wanted too.
        if (3 * cache_->held() > rows_ && cache_->held() < rows_) cache_->load(sequence(rows_));
        if (cache_->held() == rows_)
            return decomposition.run_rounds(tasks, limits_.rounds_together);
    }
    return {decomposition.improve(tasks, cache_->load(decomposition.select(tasks)))};
}

std::size_t QpSolver::most_steps_together() const {
    return limits_.rounds_together * Decomposition::round_steps * working_set_;
}

// Two sets take little longer than one. More would each correct the same few directions that all
// rows share, and overshoot together.
std::uint64_t QpSolver::approach(QpTask& task) {
    constexpr std::size_t sets = 2;
    constexpr std::size_t variables_per_slot = 24;
    if (task.nu || task.size() < variables_per_slot * sets * working_set_ ||
        cache_->lines() < 2 * sets * working_set_ || task_memory_ < sets * task_bytes(task, false))
        return 0;
    const std::vector copies(sets, task);
    const auto decomposition = table_->decompose_widely(copies, working_set_);
    if (!decomposition) return 0;
    const std::size_t allowed = task.max_iterations;
    for (bool busy = true; busy && task.max_iterations > sets * most_steps_together();) {
        for (const auto& round : take_rounds(*decomposition, sequence(sets), true)) {
            std::size_t steps = 0;
            for (const QpProgress& set : round) steps += set.iterations;
            task.max_iterations -= steps;
            busy = steps > working_set_ / 16;
        }
    }
    const QpState state = decomposition->state();
    task.alpha.assign(state.alpha.data(), state.alpha.data() + task.size());
    task.gradient.assign(state.gradient.data(), state.gradient.data() + task.size());
    return allowed - task.max_iterations;
}

QpResults QpSolver::solve_by_parts(std::span<const QpTask> tasks) {
    const auto decomposition = table_->decompose(tasks, working_set_);
    std::vector<QpProgress> totals(tasks.size());
    for (std::vector<Index> open = sequence(tasks.size()); !open.empty();) {
        const auto has_room = [&](Index t) {
            return totals[t].iterations + most_steps_together() < tasks[t].max_iterations;
        };
        const Rounds rounds =
            take_rounds(*decomposition, open, std::ranges::all_of(open, has_room));
        std::vector<Index> still_open;
        for (std::size_t i = 0; i < open.size(); ++i) {
            QpProgress& total = totals[open[i]];
            const auto goes_on = [&](const std::vector<QpProgress>& round) {
                total.iterations += round[i].iterations;
                // A round's first gap is the whole task's, and it takes no step once that is small.
                total.last_gap = std::isfinite(round[i].last_gap) ? round[i].first_gap : INFINITY;
                return round[i].iterations > 0 && std::isfinite(total.last_gap) &&
                       total.iterations < tasks[open[i]].max_iterations;
            };
            if (std::ranges::all_of(rounds, goes_on)) still_open.push_back(open[i]);
        }
        open = std::move(still_open);
    }
    return {.state = decomposition->state(), .progress = std::move(totals)};
}

}  // namespace lexatlas
