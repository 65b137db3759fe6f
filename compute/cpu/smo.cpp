#include "compute/cpu/smo.hpp"

#include <algorithm>
#include "core/parallel.hpp"

namespace lexatlas::cpu {

SmoProblem starting_point(const QpTask& task) {
    SmoProblem problem{.lines = task.variables->rows, .columns = task.variables->rows};
    const std::vector<float>& weights = task.variables->weights;
    for (std::size_t i = 0; i < task.size(); ++i) {
        const int sign = task.variables->signs[i] > 0 ? 1 : -1;
        const double alpha = task.alpha.empty() ? 0 : task.alpha[i];
        const double weight = weights.empty() ? 1 : weights[i];
        problem.variables.push_back(smo_variable(sign * alpha, sign, weight * task.positive_bound,
                                                 weight * task.negative_bound));
        problem.slopes.push_back(-sign * (task.gradient.empty() ? -1 : task.gradient[i]));
    }
    return problem;
}

void store_point(const SmoProblem& problem, const QpTask& task, std::size_t first, QpState& state) {
    for (std::size_t i = 0; i < task.size(); ++i) {
        state.alpha[first + i] = std::abs(problem.variables[i].value);
        state.gradient[first + i] = -task.variables->signs[i] * problem.slopes[i];
    }
}

void SmoSolver::prepare(const TableView& table, const QpTask& task, SmoProblem& problem) {
    table_ = table;
    task_ = &task;
    problem_ = &problem;
    const std::size_t size = problem.variables.size();
    padded_ = round_up(size, simd::padding);
    groups_ = task.nu ? 2 : 1;
    problem.columns.resize(padded_, problem.columns.front());
    problem.slopes.resize(padded_);
    rise_barriers_.assign(groups_ * padded_, INFINITY);
    fall_barriers_.assign(groups_ * padded_, INFINITY);
    diagonal_.assign(padded_, 0);
    for (Index i = 0; i < size; ++i) {
        update_barriers(i);
        diagonal_[i] = table.line(problem.lines[i])[problem.columns[i]];
    }
    simd::kernel_values(task.kernel, diagonal_.data(), nullptr, padded_, diagonal_.data());
    top_slopes_.fill(problem.slopes.front());
    if (rows_.size() < size * padded_) rows_ = Buffer<float>(size * padded_);
    row_places_.assign(size, no_index);
    rows_used_ = 0;
}

void SmoSolver::update_barriers(Index variable) {
    const SmoVariable& state = problem_->variables[variable];
    const std::size_t at = variable + (task_->nu && state.lower < 0 ? padded_ : 0);
    rise_barriers_[at] = state.can_rise() ? 0 : INFINITY;
    fall_barriers_[at] = state.can_fall() ? 0 : INFINITY;
}

const float* SmoSolver::kernel_row(Index variable) {
    Index& place = row_places_[variable];
    if (place == no_index) {
        place = rows_used_++;
        simd::kernel_values(task_->kernel, table_.line(problem_->lines[variable]),
                            problem_->columns.data(), padded_, &rows_[place * padded_]);
    }
    return &rows_[place * padded_];
}

SmoSolver::Pair SmoSolver::step_and_select(const Pair& last, double step) {
    const float* rising_row = step == 0 ? diagonal_.data() : kernel_row(last.rising);
    const float* falling_row = step == 0 ? diagonal_.data() : kernel_row(last.falling.variable);
    Pair best;
    float gap = 0;
    for (std::size_t group = 0; group < groups_; ++group) {
        const simd::SmoArrays arrays{.count = padded_,
                                     .slopes = problem_->slopes.data(),
                                     .rise_barriers = &rise_barriers_[group * padded_],
                                     .fall_barriers = &fall_barriers_[group * padded_],
                                     .diagonal = diagonal_.data()};
        const Index rising = simd::step_and_find_rising(arrays, group == 0 ? step : 0, rising_row,
                                                        falling_row, top_slopes_[group]);
        if (rising == no_index) continue;
        top_slopes_[group] = arrays.slopes[rising];
        const simd::Falling falling =
            simd::find_falling(arrays, top_slopes_[group], diagonal_[rising], kernel_row(rising));
        gap = std::max(gap, falling.gap);
        if (falling.gain > best.falling.gain) best = {.rising = rising, .falling = falling};
    }
    best.falling.gap = gap;
    return best;
}

QpProgress SmoSolver::solve(const TableView& table, const QpTask& task, double gain,
                            std::size_t max_iterations, SmoProblem& problem) {
    prepare(table, task, problem);
    const auto finite = [](double value) { return std::isfinite(value); };
    Pair pair = step_and_select({}, 0);
    QpProgress progress{.first_gap = pair.falling.gap};
    const double goal = std::max(task.tolerance, gain * progress.first_gap);
    while (pair.rising != no_index && pair.falling.gap >= goal &&
           progress.iterations < max_iterations) {
        const Index i = pair.rising;
        const Index j = pair.falling.variable;
        const double curvature = double{diagonal_[i]} + diagonal_[j] - 2.0 * kernel_row(i)[j];
        const double step = smo_step(
            problem.variables[i], problem.variables[j],
            (problem.slopes[i] - problem.slopes[j]) / std::max<double>(curvature, least_curvature));
        update_barriers(i);
        update_barriers(j);
        pair = step_and_select(pair, step);
        if (++progress.iterations % 1024 == 0) stop_if_asked();
    }
    const bool sound =
        std::ranges::all_of(diagonal_, finite) && std::ranges::all_of(problem.slopes, finite);
    progress.last_gap = sound ? pair.falling.gap : INFINITY;
    return progress;
}

}  // namespace lexatlas::cpu
