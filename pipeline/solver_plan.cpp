#include "pipeline/solver_plan.hpp"

#include <fmt/format.h>

#include "core/names.hpp"
#include "svm/kernel/kernel_trainers.hpp"
#include "svm/linear/linear_trainer.hpp"
#include "svm/smo/fitting.hpp"
#include "svm/smo/smo_trainer.hpp"

namespace lexatlas {
namespace {

/// Unless the user has given the values, they run from 4^lowest to 4^highest.
Axis cost_axis(const TrainOptions& options, int lowest, int highest) {
    if (options.cost) return {.coarse = {*options.cost}};
    return Axis::of(options.search.value_or(SearchOptions()).costs, takes_cost(options.svm.type), 1,
                    lowest, highest);
}

/// Likewise, times the kernel's own.
Axis gamma_axis(const TrainOptions& options, const Kernel& kernel, int lowest, int highest) {
    return Axis::of(options.search.value_or(SearchOptions()).gammas,
                    kernel.gamma > 0 && !options.gamma, kernel.gamma, lowest, highest);
}

/// One that has no gamma gets 0.
Kernel kernel_for(const FitRequest& request) {
    const TrainOptions& options = request.options;
    Kernel kernel = options.svm.kernel;
    kernel.type = kernel_of(options, request.solver);
    kernel.gamma = 0;
    if (kernel.type != KernelType::linear && kernel.type != KernelType::precomputed)
        kernel.gamma =
            options.gamma
                ? *options.gamma
                : scale_gamma((request.pool ? request.pool->documents : request.examples.features)
                                  .joined()
                                  ->host());
    return kernel;
}

SolverPlan plan_linear(const FitRequest& request, Context& context) {
    const TrainOptions& options = request.options;
    const Examples& examples = request.examples;
    const double tolerance = options.tolerance.value_or(
        request.tuned_for_text ? LinearOptions::text_tolerance : LinearOptions{}.tolerance);
    const LinearOptions linear{
        .loss = options.loss, .tolerance = tolerance, .tuned_for_text = request.tuned_for_text};
    SolverPlan plan{
        .make = [=, &context](
                    const Examples& some) { return make_linear_trainer(some, linear, context); },
        .costs = cost_axis(options, -3, 2),
        .gammas = {.coarse = {0}},
        .name = "Linear SVM",
        .facts = {{"loss", name_of(options.loss)}, {"tolerance", tolerance}}};
    // The more there is to learn from, the less C matters and the more trying it costs.
    const bool small = examples.features.shape().nonzeros * examples.outputs() < 100'000'000;
    std::vector<double> costs{options.cost.value_or(1)};
    if (!options.cost && small && !request.pool) costs = {1, 0.25, 4};
    const bool blends = request.tuned_for_text && !examples.multi_label;
    std::vector<double> shares = blends ? std::vector{1.0, 0.0, 0.4, 2.5} : std::vector{0.0};
    // Naive Bayes sees only the words, of which a few examples tell far less than their meaning.
    const std::size_t documents =
        examples.size() + (request.pool ? request.pool->unlabelled.size() : 0);
    if (blends && examples.features.dense && documents < 50 * examples.classes.width)
        std::swap(shares[0], shares[1]);
    for (const double cost : costs) {
        for (const double blend : shares) plan.candidates.push_back({.cost = cost, .blend = blend});
    }
    return plan;
}

/// Its time grows as the square of the examples, so a small set is searched, a larger one only
/// validated, and a very large one neither.
Effort effort_of_smo(const FitRequest& request, const Kernel& kernel) {
    const std::size_t size = request.examples.size();
    if (request.options.solver || size > 50'000 ||
        size < 10 * std::max<std::size_t>(request.classes.size(), 1))
        return Effort::plain_fit;
    return size <= 3000 && kernel.type == KernelType::rbf && !request.examples.multi_label
               ? Effort::search
               : Effort::validation;
}

SolverPlan plan_smo(const FitRequest& request, Context& context) {
    const TrainOptions& options = request.options;
    SvmParameters svm = options.svm;
    svm.kernel = kernel_for(request);
    svm.tolerance = options.tolerance.value_or(svm.tolerance);
    // Only a bounded kernel can afford a very large C: the others converge too slowly there.
    const bool bounded =
        svm.kernel.type == KernelType::rbf || svm.kernel.type == KernelType::sigmoid;
    SolverPlan plan{.make =
                        [svm, &request, &context](const Examples& some) {
                            return make_smo_trainer(some,
                                                    {.parameters = svm,
                                                     .probability = request.options.probability,
                                                     .source = request.source},
                                                    context);
                        },
                    .effort = effort_of_smo(request, svm.kernel),
                    .candidates = {{.cost = options.cost.value_or(1), .gamma = svm.kernel.gamma}},
                    .costs = cost_axis(options, bounded ? -1 : -3, bounded ? 4 : 2),
                    .gammas = gamma_axis(options, svm.kernel, -3, bounded ? 2 : 0),
                    .name = fmt::format("SVM with {} kernel", name_of(svm.kernel.type)),
                    .facts = {{"tolerance", svm.tolerance}}};
    if (plan.effort == Effort::validation && bounded && takes_cost(svm.type) && !options.cost)
        plan.candidates.push_back({.cost = 8, .gamma = svm.kernel.gamma});
    if (takes_nu(svm.type)) plan.facts.emplace_back("nu", svm.nu);
    if (svm.type == SvmType::epsilon_svr) plan.facts.emplace_back("epsilon", svm.epsilon);
    return plan;
}

SolverPlan plan_lssvm_or_lp(const FitRequest& request, Context& context) {
    const TrainOptions& options = request.options;
    const bool lp = request.solver == Solver::lp;
    const Kernel kernel = kernel_for(request);
    SolverPlan plan{
        .make =
            [lp, kernel, &options, &context](const Examples& some) {
                return (lp ? make_lp_trainer : make_least_squares_trainer)(
                    some,
                    {.kernel = kernel, .method = options.method, .tolerance = options.tolerance},
                    context);
            },
        .candidates = {{.cost = options.cost.value_or(lp ? 1 : 4), .gamma = kernel.gamma}},
        .costs = cost_axis(options, lp ? -2 : -1, lp ? 2 : 4),
        .gammas = gamma_axis(options, kernel, -2, kernel.type == KernelType::rbf ? 2 : 0),
        .name = fmt::format("{} with {} kernel", lp ? "LP-SVM" : "LS-SVM", name_of(kernel.type))};
    if (!lp && !options.cost) plan.candidates.push_back({.cost = 64, .gamma = kernel.gamma});
    return plan;
}

}  // namespace

SolverPlan plan_solver(const FitRequest& request, Context& context) {
    constexpr std::array planners{plan_linear, plan_smo, plan_lssvm_or_lp, plan_lssvm_or_lp};
    SolverPlan plan = planners.at(static_cast<std::size_t>(request.solver))(request, context);
    if (request.options.solver && request.options.cost) plan.effort = Effort::plain_fit;
    const LinearOptions guessing{.tolerance = LinearOptions::text_tolerance,
                                 .tuned_for_text = request.tuned_for_text};
    plan.trainer = request.pool ? make_self_trainer(request.examples, *request.pool, guessing,
                                                    plan.make, context)
                                : plan.make(request.examples);
    return plan;
}

Work forecast_training(const TrainOptions& options, Solver solver, bool tuned_for_text,
                       const InputSize& size) {
    constexpr std::size_t default_axis = 7;
    if (solver == Solver::linear)
        return tuned_for_text ? linear_forecast(1.5 * size.bytes, LinearOptions::text_tolerance, 2)
                              : linear_forecast(size.bytes / 8, LinearOptions{}.tolerance, 1);
    if (solver == Solver::lp) return {.roles = {Role::dense_algebra}};
    std::size_t fits = options.probability ? 4 : 1;
    if (const auto& search = options.search) {
        const auto length = [](const std::vector<double>& axis) {
            return axis.empty() ? default_axis : axis.size();
        };
        fits += length(search->costs) * length(search->gammas) * (search->folds - 1);
    }
    Work work = training_forecast(size.documents, fits);
    if (solver == Solver::lssvm) work.roles = {Role::dense_algebra};
    return work;
}

}  // namespace lexatlas
