#include <fmt/format.h>

#include <cmath>

#include "compute/schedule/sharing.hpp"
#include "core/names.hpp"
#include "core/random.hpp"
#include "core/statistics.hpp"
#include "pipeline/fitting.hpp"
#include "svm/kernel/kernel_trainers.hpp"
#include "svm/linear/linear_trainer.hpp"

namespace lexatlas {
namespace {

/// A solver, with what to try on it.
struct Plan {
    std::unique_ptr<Trainer> trainer;
    /// The first is used unless validation surely favours another.
    std::vector<Setting> candidates;
    /// For a search.
    Axis costs;
    Axis gammas;
    std::string name;
    Json::Object facts;
};

std::vector<double> given_values(std::optional<double> fixed,
                                 const std::optional<SearchOptions>& search,
                                 std::vector<double> SearchOptions::* listed) {
    if (fixed) return {*fixed};
    return search ? (*search).*listed : std::vector<double>();
}

Plan plan_linear(const FitRequest& request, Context& context) {
    const TrainOptions& options = request.options;
    const Examples& examples = request.examples;
    const double tolerance = options.tolerance.value_or(
        request.tuned_for_text ? LinearOptions::text_tolerance : LinearOptions{}.tolerance);
    Plan plan{.trainer = make_linear_trainer(examples,
                                             {.loss = options.loss,
                                              .tolerance = tolerance,
                                              .tuned_for_text = request.tuned_for_text},
                                             context),
              .candidates = {},
              .costs = Axis::of(given_values(options.cost, options.search, &SearchOptions::costs),
                                true, 1, -3, 2),
              .gammas = {.coarse = {0}},
              .name = "Linear SVM",
              .facts = {{"loss", name_of(options.loss)}, {"tolerance", tolerance}}};
    // The more there is to learn from, the less C matters and the more trying it costs.
    const bool small = examples.features.shape().nonzeros * examples.outputs() < 100'000'000;
    std::vector<double> costs{options.cost.value_or(1)};
    if (!options.cost && small) costs = {1, 0.25, 4};
    const bool blends = request.tuned_for_text && !examples.multi_label;
    for (const double cost : costs) {
        for (const double blend : blends ? std::vector{1.0, 0.0, 0.4, 2.5} : std::vector{0.0})
            plan.candidates.push_back({.cost = cost, .blend = blend});
    }
    return plan;
}

Plan plan_with_kernel(const FitRequest& request, Context& context) {
    const TrainOptions& options = request.options;
    const bool lp = request.solver == Solver::lp;
    Kernel kernel = options.svm.kernel;
    kernel.type = options.kernel.value_or(lp ? KernelType::linear : KernelType::rbf);
    const bool has_gamma = kernel.type != KernelType::linear;
    double gamma = 0;
    if (has_gamma)
        gamma = options.gamma ? *options.gamma
                              : scale_gamma(request.examples.features.joined()->host());
    const KernelTraining training{
        .kernel = kernel, .method = options.method, .tolerance = options.tolerance};
    Plan plan{
        .trainer = (lp ? make_lp_trainer : make_least_squares_trainer)(request.examples, training,
                                                                       context),
        .candidates = {{.cost = options.cost.value_or(lp ? 1 : 4), .gamma = gamma}},
        .costs = Axis::of(given_values(options.cost, options.search, &SearchOptions::costs), true,
                          1, lp ? -2 : -1, lp ? 2 : 4),
        .gammas = Axis::of(given_values(options.gamma, options.search, &SearchOptions::gammas),
                           has_gamma, gamma, -2, kernel.type == KernelType::rbf ? 2 : 0),
        .name = fmt::format("{} with {} kernel", lp ? "LP-SVM" : "LS-SVM", name_of(kernel.type)),
        .facts = {}};
    if (!lp && !options.cost) plan.candidates.push_back({.cost = 64, .gamma = gamma});
    return plan;
}

/// A coarse grid, and then a finer one around its best cell.
Setting search(const Plan& plan, Validation& validation) {
    const auto try_grid = [&](std::span<const double> costs, std::span<const double> gammas) {
        std::vector<Setting> settings;
        for (const double gamma : gammas) {
            for (const double cost : costs) {
                for (const Setting& candidate : plan.candidates)
                    settings.push_back({.cost = cost, .gamma = gamma, .blend = candidate.blend});
            }
        }
        validation.try_settings(settings);
        return validation.best();
    };
    const Setting coarse = try_grid(plan.costs.coarse, plan.gammas.coarse);
    return try_grid(plan.costs.around(coarse.cost), plan.gammas.around(coarse.gamma));
}

/// Where it is exact and cheap, and would leave out no example whose copy or group stays in.
bool can_leave_one_out(const FitRequest& request, const Ties& ties, Context& context) {
    const std::size_t size = request.examples.size();
    return request.solver == Solver::lssvm &&
           request.options.method.value_or(Method::cholesky) == Method::cholesky &&
           request.options.kernel != KernelType::sigmoid && ties.groups.empty() && size > 2 &&
           ties.copies.back() + 1 == size && keep(context, [&] {
               return from_leader(context.team, [&] {
                   return direct_method_fits(size, context.coordinator.cpu().free_memory());
               });
           });
}

Split choose_split(const FitRequest& request, const Ties& ties, Context& context) {
    const TrainOptions& options = request.options;
    const Examples& examples = request.examples;
    // Enough to tell accuracy to a percent; rare labels need more.
    const std::size_t enough =
        options.search
            ? examples.size()
            : std::max<std::size_t>(examples.multi_label ? 8000 : 4000, examples.size() / 20);
    if (!options.time_field.empty()) return split_by_time(ties, 3 * enough);
    if (can_leave_one_out(request, ties, context))
        return {.folds = {sequence(examples.size())}, .description = "each left out in turn"};
    return split_at_random(examples, ties, options.search ? options.search->folds : 5, enough,
                           context.seed);
}

void record_estimate(const Validation& validation, const Setting& setting, const DecisionRule& rule,
                     FitOutcome& outcome) {
    const HeldOut held_out = validation.held_out(setting);
    Json::Object figures;
    if (held_out.examples.regression()) {
        const double error = validation.grid().find(setting.cost, setting.gamma)->score;
        figures = {{"mse", error}};
        outcome.estimate = fmt::format("mean squared error {:.4g}", error);
    } else {
        const Tally result = tally(held_out, rule);
        const double accuracy = result.accuracy();
        const double margin =
            1.96 * std::sqrt(ratio(accuracy * (1 - accuracy), result.documents()));
        figures = {{"accuracy", accuracy},
                   {"micro_f1", result.micro_f1()},
                   {"macro_f1", result.macro_f1()}};
        outcome.estimate = rule.multi_label() ? fmt::format("micro F1 {:.3f}, macro F1 {:.3f}",
                                                            result.micro_f1(), result.macro_f1())
                                              : fmt::format("accuracy {:.1f}% ± {:.1f}",
                                                            100 * accuracy, 100 * margin);
    }
    figures.emplace_back("examples", held_out.rows.size());
    figures.emplace_back("split", validation.split().description);
    outcome.facts.emplace_back("held_out", std::move(figures));
    outcome.estimate =
        fmt::format("Held-out {}, on {}: {}", outcome.estimate,
                    counted(held_out.rows.size(), "example"), validation.split().description);
}

/// Every example must have been held out for this, which may take further folds.
std::vector<Suspect> suspects_of(const FitRequest& request, const Ties& ties, Trainer& trainer,
                                 const Validation& validation, const Setting& setting,
                                 const DecisionRule& rule, std::uint64_t seed) {
    const Examples& examples = request.examples;
    if (validation.held_out(setting).rows.size() == examples.size())
        return find_suspects(validation.held_out(setting), rule);
    Validation complete(examples, trainer,
                        split_at_random(examples, ties, 5, examples.size(), seed));
    complete.try_settings({&setting, 1});
    return find_suspects(complete.held_out(setting), rule);
}

}  // namespace

FitOutcome fit_scoring_machine(const FitRequest& request, Context& context) {
    const TrainOptions& options = request.options;
    const Examples& examples = request.examples;
    Plan plan =
        (request.solver == Solver::linear ? plan_linear : plan_with_kernel)(request, context);
    FitOutcome outcome{.facts = std::move(plan.facts)};
    Setting setting = plan.candidates.front();
    DecisionRule rule(examples.classes.width, examples.multi_label);

    const bool plain = options.solver && options.cost;
    const bool calibrates =
        !examples.regression() && (!plain || options.probability || options.find_suspects);
    if (!plain || calibrates || options.search || !options.time_field.empty() ||
        !options.group_field.empty()) {
        const Ties ties = request.ties();
        Validation validation(examples, *plan.trainer, choose_split(request, ties, context));
        if (validation.split().folds.empty() && options.find_suspects) {
            throw Error(request.source +
                        ": --suspects must hold examples out, but all are of one group or time");
        }
        if (validation.split().folds.empty()) {
            context.journal.warn(
                "nothing can be held out, since the examples are all of one group or time; scores "
                "will be margins");
        } else {
            if (options.search) {
                setting = search(plan, validation);
                outcome.search = validation.grid();
            } else {
                validation.try_settings(plan.candidates);
                setting = validation.surely_best();
            }
            if (calibrates) rule = DecisionRule(validation.held_out(setting));
            record_estimate(validation, setting, rule, outcome);
            if (options.find_suspects)
                outcome.suspects = suspects_of(request, ties, *plan.trainer, validation, setting,
                                               rule, context.seed);
        }
    }

    Trained trained = plan.trainer->fit(setting);
    outcome.machine = ScoringMachine{.scorer = std::move(trained.scorer), .rule = std::move(rule)};
    for (const double objective : trained.objectives) context.journal.record_objective(objective);
    outcome.facts.insert(outcome.facts.end(), trained.facts.begin(), trained.facts.end());
    outcome.feature_weights = std::move(trained.feature_weights);
    outcome.facts.insert(outcome.facts.begin(),
                         {{"C", setting.cost},
                          {"naive_bayes", request.tuned_for_text ? Json(setting.blend) : Json()}});
    outcome.description = fmt::format("{}, C = {:g}", plan.name, setting.cost);
    if (setting.gamma > 0) outcome.description += fmt::format(", gamma = {:.4g}", setting.gamma);
    if (setting.blend > 0)
        outcome.description += fmt::format(", blended 1:{:g} with naive Bayes", setting.blend);
    return outcome;
}

}  // namespace lexatlas
