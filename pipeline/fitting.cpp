#include "pipeline/fitting.hpp"

#include <fmt/format.h>

#include "compute/schedule/sharing.hpp"
#include "core/random.hpp"
#include "core/statistics.hpp"
#include "pipeline/estimate.hpp"
#include "pipeline/identity.hpp"
#include "pipeline/rejector.hpp"
#include "pipeline/solver_plan.hpp"

namespace lexatlas {
namespace {

using Order = Validation::Order;

/// The best of a grid, or else the first candidate unless another is surely better.
Setting choose_setting(const SolverPlan& plan, const Validation& validation, Context& context) {
    const auto choose = [&](Order order) {
        const Setting best = validation.best(order);
        return plan.effort == Effort::search ? best
                                             : validation.surer_of(plan.candidates.front(), best);
    };
    const Setting chosen = choose(Order::merit_then_loss);
    if (chosen != choose(Order::merit)) part_from_first_release(context);
    return chosen;
}

/// Tries the candidates, or a coarse grid and then a finer one around its best cell.
Setting tune(const SolverPlan& plan, Validation& validation, Context& context) {
    if (plan.effort != Effort::search) {
        validation.try_settings(plan.candidates);
        return choose_setting(plan, validation, context);
    }
    const auto try_grid = [&](std::span<const double> costs, std::span<const double> gammas) {
        std::vector<Setting> settings;
        for (const double gamma : gammas) {
            for (const double cost : costs) {
                for (const Setting& candidate : plan.candidates)
                    settings.push_back({.cost = cost, .gamma = gamma, .blend = candidate.blend});
            }
        }
        validation.try_settings(settings);
        return choose_setting(plan, validation, context);
    };
    const Setting coarse = try_grid(plan.costs.coarse, plan.gammas.coarse);
    return try_grid(plan.costs.around(coarse.cost), plan.gammas.around(coarse.gamma));
}

/// Vectors of which there are only a few kinds, as in a truth table, are no accident of collecting:
/// new ones will be the same again, and a fold without one kind would test something else.
bool rows_recur(const FitRequest& request, const Ties& ties) {
    const std::size_t kinds = std::ranges::max(ties.copies) + 1;
    return !request.texts && 2 * kinds <= ties.copies.size() &&
           kinds < 10 * std::max<std::size_t>(request.classes.size(), 2);
}

/// Where it is exact and cheap, and would leave out no example whose copy or group stays in.
bool can_leave_one_out(const FitRequest& request, const Ties& ties, Context& context) {
    const std::size_t size = request.examples.size();
    return request.solver == Solver::lssvm && request.pool == nullptr &&
           request.options.method.value_or(Method::cholesky) == Method::cholesky &&
           request.options.kernel != KernelType::sigmoid && ties.groups.empty() && size > 2 &&
           (ties.copies.empty() || ties.copies.back() + 1 == size) && keep(context, [&] {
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
    // Each fold of self-training is several fits to all the documents.
    const std::size_t folds = request.pool ? 3 : 5;
    return split_at_random(examples, ties, options.search ? options.search->folds : folds, enough,
                           context.seed);
}

/// Every example must have been held out for this, which may take further folds.
std::vector<Suspect> suspects_of(const Examples& examples, const Ties& ties, Trainer& trainer,
                                 const Validation& validation, const Setting& setting,
                                 const DecisionRule& rule, std::uint64_t seed) {
    if (validation.held_out(setting).rows.size() == examples.size())
        return find_suspects(validation.held_out(setting), rule);
    Validation complete(examples, trainer,
                        split_at_random(examples, ties, 5, examples.size(), seed));
    complete.try_settings({&setting, 1});
    return find_suspects(complete.held_out(setting), rule);
}

std::vector<std::vector<HeldOutLead>> leads_of(const FitRequest& request, const Folds& folds,
                                               const Scores& scores) {
    std::vector<std::vector<HeldOutLead>> leads;
    for (std::size_t i = 0; const std::vector<Index>& fold : folds) {
        leads.emplace_back();
        for (const Index row : fold) {
            const double lead = Familiarity::lead_of(scores.row(i++));
            if (!request.texts || !request.examples.features.is_blank(row))
                leads.back().push_back({.example = row, .lead = lead});
        }
    }
    return leads;
}

void warn_of_lone_examples(const FitRequest& request, Journal& journal) {
    std::vector<std::string> lonely;
    for (std::size_t c = 0; const double size : column_totals(request.examples.classes)) {
        if (size == 1) lonely.emplace_back(request.classes[c]);
        ++c;
    }
    if (!lonely.empty())
        journal.warn(fmt::format("there is only one example of {}, which no fold can test",
                                 quoted_list(lonely)));
}

/// With meaning or names, a model is of use long before its examples can test it.
bool lacks_labels(const FitRequest& request, std::size_t in_all, double for_each_class) {
    const Examples& examples = request.examples;
    return (request.pool != nullptr || request.options.features.meaning.wanted()) &&
           !examples.regression() &&
           (examples.size() < in_all || median(column_totals(examples.classes)) < for_each_class);
}

/// Chooses the setting on held-out examples, and adds to `outcome` all else that they tell.
Setting validate(const FitRequest& request, const SolverPlan& plan, bool calibrates,
                 FitOutcome& outcome, Context& context) {
    const TrainOptions& options = request.options;
    warn_of_lone_examples(request, context.journal);
    Ties ties = request.ties();
    if (rows_recur(request, ties)) ties.copies.clear();
    if (request.solver == Solver::smo || ties.copies.empty()) part_from_first_release(context);
    Validation validation(request.examples, *plan.trainer, choose_split(request, ties, context));
    if (validation.split().folds.empty()) {
        if (options.find_suspects)
            throw Error(request.source +
                        ": --suspects must hold examples out, but all are of one group or time");
        context.journal.warn(
            "nothing can be held out, since the examples are all of one group or time; scores "
            "will be margins");
        return plan.candidates.front();
    }
    const Setting setting = tune(plan, validation, context);
    if (options.search) outcome.search = validation.grid();
    // Machines that set each class against the rest, unweighted, put their boundaries well enough.
    const auto [lightest, heaviest] = std::ranges::minmax(request.examples.weights);
    const bool shifts = request.solver == Solver::smo || lightest < heaviest;
    if (calibrates) {
        const HeldOut held_out = validation.held_out(setting);
        outcome.rule = DecisionRule(held_out, shifts);
        outcome.leads = leads_of(request, validation.split().folds, held_out.scores);
    }
    outcome.estimate = estimate_from(request, validation, setting, outcome.rule);
    if (options.find_suspects)
        outcome.suspects = suspects_of(request.examples, ties, *plan.trainer, validation, setting,
                                       outcome.rule, context.seed);
    return setting;
}

}  // namespace

FitOutcome fit_model(const FitRequest& request, Context& context) {
    const TrainOptions& options = request.options;
    const SvmType type = options.svm.type;
    SolverPlan plan = plan_solver(request, context);
    FitOutcome outcome{.rule = {request.classes.size(), request.examples.multi_label,
                                request.examples.allows_none},
                       .estimate = baseline_alone(request)};

    // Whoever names a solver for a plain fit gets margins, even if it is tested.
    const bool plain = plan.effort == Effort::plain_fit;
    const bool tests = !plain || options.search || options.want_test();
    const bool margins = plain && (options.solver || !tests);
    if (options.search) plan.effort = Effort::search;
    const bool calibrates =
        classifies(type) && (options.probability || options.find_suspects || !margins);
    const bool untestable = lacks_labels(request, 0, 2);
    if (untestable && (options.search || options.want_test() || options.probability)) {
        throw Error(request.source +
                    ": too few labels to hold some out, which --search, --probability, --suspects, "
                    "--group-field and --time-field need; label two documents of each class");
    }
    const Setting setting = (tests || calibrates) && type != SvmType::one_class && !untestable
                                ? validate(request, plan, calibrates, outcome, context)
                                : plan.candidates.front();

    // An estimate from fewer would be off by over a tenth, or be of folds that lack whole classes.
    if (lacks_labels(request, 50, 3)) {
        outcome.estimate = {.text =
                                "Too few labels for an honest estimate, which takes 50 in all and "
                                "3 for each class\n"};
    }

    Trained& trained = outcome.trained = plan.trainer->fit(setting);
    for (const double objective : trained.objectives) context.journal.record_objective(objective);
    outcome.description = plan.name;
    Json::Object facts{{"naive_bayes", request.tuned_for_text ? Json(setting.blend) : Json()}};
    if (takes_cost(type)) {
        facts.emplace(facts.begin(), "C", setting.cost);
        outcome.description += fmt::format(", C = {:g}", setting.cost);
    }
    trained.facts = joined<Json::Object::value_type>({facts, plan.facts, trained.facts});
    if (setting.gamma > 0) outcome.description += fmt::format(", gamma = {:.4g}", setting.gamma);
    if (setting.blend > 0)
        outcome.description += fmt::format(", blended 1:{:g} with naive Bayes", setting.blend);
    if (const Json machine = trained.scorer->settings(); machine.find("support_vectors"))
        outcome.description += ", " + counted(machine["support_vectors"].count(), "support vector");
    return outcome;
}

}  // namespace lexatlas
