#include "lexatlas/machines.hpp"

#include <cmath>

#include "core/names.hpp"
#include "corpora/documents.hpp"
#include "pipeline/library/call.hpp"
#include "svm/linear/linear_machine.hpp"
#include "svm/smo/fitting.hpp"

namespace lexatlas {
namespace {

void insist(bool sound, const char* message) {
    if (!sound) throw UsageError(message);
}

bool are_amounts(std::span<const double> values) {
    return std::ranges::all_of(values, [](double x) { return x >= 0 && std::isfinite(x); });
}

/// With features from 0, and in a form that depends on the values alone.
Rows given_vectors(const Input& input) {
    insist(input.held && input.held->texts.empty(), "the solvers take vectors, not texts or files");
    const HeldDocuments& held = *input.held;
    if (!held.dense.empty()) {
        return host_rows(in_smaller_form(DenseMatrix{
            .width = held.dense_width, .values = {held.dense.begin(), held.dense.end()}}));
    }
    SparseMatrix rows = sparse_copy(held.vectors);
    --rows.width;
    for (Index& column : rows.columns) --column;
    return host_rows(in_smaller_form(std::move(rows)));
}

std::vector<double> given_weights(const Documents& documents, std::size_t count) {
    std::vector<double> weights = documents.weights;
    if (weights.empty()) weights.assign(count, 1);
    insist(weights.size() == count && are_amounts(weights) && std::ranges::max(weights) > 0,
           "each vector needs a weight of 0 or more, and not all may be 0");
    return weights;
}

void check_outcomes(const Outcomes& outcomes, std::size_t count, bool classes, bool values) {
    insist(outcomes.classes.size() == (classes ? count : 0) &&
               outcomes.values.size() == (values ? count : 0),
           "a classifier needs a class for each vector, and regression a value");
    insist(classes ? outcomes.class_count > std::max(std::ranges::max(outcomes.classes), 1U)
                   : outcomes.class_count == 0,
           "a classifier needs two classes or more, numbered from 0");
    insist(std::ranges::all_of(outcomes.values, [](double x) { return std::isfinite(x); }),
           "a value is NaN or infinite");
}

SvmParameters parameters_of(const KernelSvmSettings& settings) {
    insist(settings.cost > 0 && settings.tolerance > 0 && settings.nu > 0 && settings.nu <= 1,
           "the cost and the tolerance must be above 0, and nu above 0 and at most 1");
    insist(settings.degree >= 0 && are_amounts(std::array{settings.gamma, settings.epsilon}),
           "the degree, gamma and epsilon must be finite, and not negative");
    return {.type = parse_name<SvmType>(settings.type, "type"),
            .kernel = {.type = parse_name<KernelType>(settings.kernel, "kernel"),
                       .degree = settings.degree,
                       .gamma = settings.gamma,
                       .coef0 = settings.coef0},
            .cost = settings.cost,
            .nu = settings.nu,
            .epsilon = settings.epsilon,
            .tolerance = settings.tolerance,
            .max_iterations = settings.max_iterations};
}

/// A table of kernel values takes most of what is free, so those of several processes must agree.
RunSettings with_share_of_memory(RunSettings run, const KernelSvmSettings& settings,
                                 const Documents& documents) {
    if (run.memory > 0 || settings.processes <= 1) return run;
    const std::size_t values = documents.vectors.values.size() + documents.dense.values.size();
    run.memory = std::max({available_memory() / 2 / settings.processes, settings.least_cache,
                           std::size_t{64} << 20}) +
                 64 * (values + documents.vectors.width);
    return run;
}

KernelSvm coefficients_of(const Fit& fit, const TrainingSet& data) {
    const Expansion& expansion = fit.machine.expansion();
    KernelSvm svm{.class_starts = expansion.class_starts,
                  .coefficients = {expansion.coefficients.begin(), expansion.coefficients.end()}};
    for (const Index row : fit.support) svm.support.push_back(data.origins[row]);
    for (const Solution& solution : fit.solutions) {
        svm.biases.push_back(-solution.rho);
        svm.iterations.push_back(solution.iterations);
        svm.converged = svm.converged && solution.converged;
    }
    for (const auto [slope, offset] : fit.machine.sigmoids) {
        svm.slopes.push_back(slope);
        svm.offsets.push_back(offset);
    }
    return svm;
}

}  // namespace

KernelSvm fit_kernel_svm(const Documents& documents, const Outcomes& outcomes,
                         const KernelSvmSettings& settings, const RunSettings& run) {
    const SvmParameters parameters = parameters_of(settings);
    const bool has_classes = classifies(parameters.type);
    KernelSvm svm;
    const auto job = [&](const Input& input, Context& context) {
        Rows rows = given_vectors(input);
        const std::size_t count = rows->shape().rows;
        check_outcomes(outcomes, count, has_classes, regresses(parameters.type));
        const std::vector<double> given = given_weights(documents, count);
        const std::vector<float> weights(given.begin(), given.end());
        std::vector<Index> classes = has_classes ? outcomes.classes : std::vector<Index>(count);
        for (std::size_t row = 0; row < count; ++row) {
            if (weights[row] == 0) classes[row] = no_index;
        }
        const TrainingSet data =
            TrainingSet::sorted(std::exchange(rows, {}), classes,
                                has_classes ? outcomes.class_count : 1, outcomes.values, weights);
        insist(data.size() > 0, "the weights are all 0 in single precision");
        check_trainable(data, parameters, "the vectors");
        FoldDealer dealer(context.seed);
        FoldDealer* const folds = settings.probability && has_classes ? &dealer : nullptr;
        svm = coefficients_of(fit_machine(data, parameters, folds, context), data);
    };
    call(documents, with_share_of_memory(run, settings, documents), job);
    return svm;
}

std::vector<double> kernel_decisions(const KernelSvm& svm, const Documents& support_vectors,
                                     const Documents& documents, const KernelSvmSettings& settings,
                                     const RunSettings& run) {
    const SvmParameters parameters = parameters_of(settings);
    std::vector<double> decisions;
    call(documents, run, [&](const Input& input, Context& context) {
        const Rows vectors = given_vectors(input_of(support_vectors));
        Decider decider{.expansion = std::make_shared<Expansion>(Expansion{
                            .kernel = parameters.kernel,
                            .columns = sequence(vectors->shape().rows),
                            .class_starts = svm.class_starts,
                            .coefficients = {svm.coefficients.begin(), svm.coefficients.end()}})};
        for (const double bias : svm.biases) decider.rho.push_back(-bias);
        const KernelMachine machine(parameters.type, std::move(decider), vectors);
        insist(machine.is_consistent(), "the coefficients do not fit the support vectors");

        const Rows rows = given_vectors(input);
        decisions.resize(rows->shape().rows * svm.biases.size());
        const auto keep_row = [&](std::size_t row, const Verdict& verdict) {
            std::ranges::copy(verdict.decisions, &decisions[row * svm.biases.size()]);
        };
        machine.predict(rows, false, keep_row, context);
    });
    return decisions;
}

std::vector<double> class_probabilities(const KernelSvm& svm, std::span<const double> decisions,
                                        const RunSettings& run) {
    const std::size_t classes = std::max<std::size_t>(svm.class_starts.size(), 3) - 1;
    const std::size_t pairs = classes * (classes - 1) / 2;
    insist(
        svm.slopes.size() == pairs && svm.offsets.size() == pairs && decisions.size() % pairs == 0,
        "probabilities need a slope, an offset and decisions for each pair of classes");
    std::vector<Sigmoid> sigmoids(pairs);
    for (std::size_t pair = 0; pair < pairs; ++pair)
        sigmoids[pair] = {.slope = svm.slopes[pair], .offset = svm.offsets[pair]};
    std::vector<double> all(decisions.size() / pairs * classes);
    run_on_threads(run.threads, run.stop, [&] {
        parallel_for(decisions.size() / pairs, [&](std::size_t row) {
            std::ranges::copy(
                couple_pairs(decisions.subspan(row * pairs, pairs), sigmoids, classes),
                &all[row * classes]);
        });
    });
    return all;
}

LinearSvm fit_linear_svm(const Documents& documents, const Outcomes& outcomes,
                         const LinearSvmSettings& settings, const RunSettings& run) {
    using Method = LinearMachine::Method;
    LinearMachine machine{.classes = outcomes.classes,
                          .values = outcomes.values,
                          .class_weights = settings.class_weights,
                          .method = parse_name<Method>(settings.method, "method"),
                          .squared = settings.squared,
                          .epsilon = settings.epsilon,
                          .constant = static_cast<float>(settings.constant),
                          .tolerance = settings.tolerance,
                          .max_iterations = settings.max_iterations};
    const bool has_classes = outcomes.class_count > 0 || machine.method == Method::crammer_singer;
    if (machine.class_weights.empty()) machine.class_weights.assign(outcomes.class_count, 1);
    insist(
        machine.class_weights.size() == outcomes.class_count && are_amounts(machine.class_weights),
        "each class needs a weight of 0 or more");
    insist(are_amounts(std::array{settings.cost, settings.epsilon, settings.tolerance}),
           "the cost, epsilon and the tolerance must be finite, and not negative");
    insist(machine.squared || machine.method == Method::dual ||
               machine.method == Method::crammer_singer,
           "the primal and l1 methods need a squared loss");
    LinearSvm svm;
    call(documents, run, [&](const Input& input, Context& context) {
        machine.rows = given_vectors(input);
        const std::size_t count = machine.rows->shape().rows;
        check_outcomes(outcomes, count, has_classes, !has_classes);
        machine.costs = given_weights(documents, count);
        for (double& cost : machine.costs) cost *= settings.cost;
        auto [weights, iterations] = solve(machine, context);
        svm = {.weights = std::move(weights), .iterations = iterations};
    });
    return svm;
}

}  // namespace lexatlas
