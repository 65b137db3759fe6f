#include "svm/smo/fitting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/schedule/sharing.hpp"
#include "core/host.hpp"
#include "core/random.hpp"
#include "svm/smo/cross_validation.hpp"
#include "svm/smo/subproblems.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t calibration_folds = 5;

/// Appends a pair's folds, each of which probes the examples that it holds out.
void add_calibration_folds(const Subproblem& pair, const Folds& folds,
                           std::vector<Subproblem>& subproblems) {
    const QpVariables& all = *pair.examples;
    for (const std::vector<Index>& held_out : folds) {
        auto examples = std::make_shared<QpVariables>();
        for (const Index i : all_but(held_out, all.rows.size())) {
            examples->rows.push_back(all.rows[i]);
            examples->signs.push_back(all.signs[i]);
            if (!all.weights.empty()) examples->weights.push_back(all.weights[i]);
        }
        Subproblem& fold = subproblems.emplace_back(Subproblem{
            .examples = examples, .parameters = pair.parameters, .classes = pair.classes});
        for (const Index i : held_out) fold.probes.push_back(all.rows[i]);
    }
}

Sigmoid calibrate(const Subproblem& pair, std::span<const Subproblem> folds,
                  std::span<const Solution> solutions, const TrainingSet& data) {
    std::vector<double> decisions;
    std::vector<std::int8_t> signs;
    for (std::size_t fold = 0; fold < folds.size(); ++fold) {
        decisions.insert(decisions.end(), solutions[fold].probe_values.begin(),
                         solutions[fold].probe_values.end());
        for (const Index row : folds[fold].probes)
            signs.push_back(data.class_of(row) == pair.classes[0] ? 1 : -1);
    }
    return fit_sigmoid(decisions, signs);
}

double held_out_error(const TrainingSet& data, const SvmParameters& parameters, FoldDealer& dealer,
                      Context& context) {
    const Folds folds = deal_folds(data, parameters.type, calibration_folds, dealer);
    std::vector<double> residuals =
        cross_validate(data, {&parameters, 1}, folds, Kept::outputs, context).front().values;
    for (std::size_t i = 0; const Index row : joined(folds)) residuals[i++] -= data.targets[row];
    return laplace_scale(residuals);
}

/// Keeps only the rows that the decider uses.
KernelMachine with_support_vectors(const TrainingSet& data, SvmType type, Decider decider) {
    std::vector<Index>& columns = decider.expansion->columns;
    const std::vector<Index> rows = std::exchange(columns, sequence(columns.size()));
    return {type, std::move(decider), data.select(rows)};
}

void check_serial_numbers(const Matrix& rows, std::span<const Index> origins,
                          const std::string& source) {
    for (std::size_t r = 0; r < rows.rows(); ++r) {
        const SparseRow row = rows.row(r);
        if (!row.empty() && row.columns[0] == 0 && row.values[0] >= 1 &&
            row.values[0] < static_cast<float>(rows.width()))
            continue;
        throw Error(
            fmt::format("{}: record {} must start with 0:N, its serial number from 1 to {}, "
                        "for a precomputed kernel",
                        source, origins[r] + 1, std::max<std::size_t>(rows.width(), 2) - 1));
    }
}

}  // namespace

void check_trainable(const TrainingSet& data, const SvmParameters& parameters,
                     const std::string& source) {
    if (classifies(parameters.type) && data.classes() < 2) {
        throw Error(fmt::format("{}: all examples are of one class; a classifier needs two or more",
                                source));
    }
    // Each pair of classes has its bookkeeping, and each example a coefficient for every class.
    const auto classes = static_cast<double>(data.classes());
    if (const double bytes = classes * (450 * classes + 24 * static_cast<double>(data.size()));
        bytes > static_cast<double>(available_memory())) {
        throw Error(fmt::format(
            "{}: {} need about {} of host memory, one against one, and {} is free; check "
            "--label-field, or merge classes",
            source, counted(data.classes(), "class", "classes"),
            format_bytes(static_cast<std::size_t>(bytes)), format_bytes(available_memory())));
    }
    if (parameters.kernel.type == KernelType::precomputed)
        check_serial_numbers(data.vectors->host(), data.origins, source);
    if (parameters.type != SvmType::nu_svc) return;
    const auto [least, most] = std::ranges::minmax(data.class_sizes());
    if (const double limit = 2 * least / (least + most); parameters.nu > limit) {
        throw Error(fmt::format(
            "{}: nu = {} is infeasible for classes of {:g} and {:g} examples; use at most {:.4g}",
            source, parameters.nu, least, most, limit));
    }
}

Work training_forecast(double rows, std::size_t fits) {
    return {.core_seconds = rows * rows * (2e-9 + 3e-9 * static_cast<double>(fits))};
}

Fit fit_machine(const TrainingSet& data, const SvmParameters& parameters, FoldDealer* dealer,
                Context& context) {
    const SvmType type = parameters.type;
    std::vector<Subproblem> subproblems = pair_subproblems(data, sequence(data.size()), type);
    const std::size_t pairs = subproblems.size();
    const auto shared_parameters = std::make_shared<const SvmParameters>(parameters);
    for (std::size_t pair = 0; pair < pairs; ++pair) {
        subproblems[pair].parameters = shared_parameters;
        if (!dealer) continue;
        if (type == SvmType::one_class) subproblems[pair].probes = sequence(data.size());
        if (!classifies(type)) continue;
        const Subproblem whole = subproblems[pair];
        add_calibration_folds(whole, dealer->deal(whole.examples->rows.size(), calibration_folds),
                              subproblems);
    }
    std::vector<Solution> solutions = solve_subproblems(data, subproblems, context);

    Decider decider = assemble(data, std::span(subproblems).first(pairs), solutions);
    std::vector<Index> support = decider.expansion->columns;
    KernelMachine machine = with_support_vectors(data, type, std::move(decider));
    if (dealer && classifies(type)) {
        machine.sigmoids.resize(pairs);
        parallel_for(pairs, [&](std::size_t pair) {
            const std::size_t first = pairs + pair * calibration_folds;
            machine.sigmoids[pair] = calibrate(
                subproblems[pair], std::span(subproblems).subspan(first, calibration_folds),
                std::span(solutions).subspan(first), data);
        });
    } else if (dealer && regresses(type)) {
        machine.laplace_scale = held_out_error(data, parameters, *dealer, context);
    } else if (dealer) {
        machine.density_marks = density_marks(solutions.front().probe_values);
        if (machine.density_marks.empty())
            context.journal.warn("too few normal or outlying rows to fit probabilities");
    }
    solutions.resize(pairs);
    for (const Solution& solution : solutions) context.journal.record_objective(solution.objective);
    return {.machine = std::move(machine),
            .solutions = std::move(solutions),
            .support = std::move(support)};
}

}  // namespace lexatlas
