#include <fmt/format.h>

#include <cmath>

#include "core/names.hpp"
#include "pipeline/fitting.hpp"
#include "svm/smo/fitting.hpp"

namespace lexatlas {
namespace {

/// With no solver named, a small set is searched and a larger one only validated.
std::optional<SearchOptions> search_for(const TrainOptions& options, const TrainingSet& data,
                                        const SvmParameters& parameters) {
    constexpr std::size_t most_searched = 3000;
    constexpr std::size_t most_validated = 50'000;
    std::optional<SearchOptions> axes = options.search;
    if (!axes && !options.solver && parameters.type != SvmType::one_class &&
        data.size() >= 10 * data.classes() && data.size() <= most_validated) {
        axes.emplace();
        if (data.size() > most_searched || parameters.kernel.type != KernelType::rbf)
            axes = {.costs = {parameters.cost}, .gammas = {parameters.kernel.gamma}};
    }
    if (axes && options.cost) axes->costs = {*options.cost};
    if (axes && options.gamma) axes->gammas = {*options.gamma};
    return axes;
}

/// Platt's sigmoids count every example once, which would undo the weights. In a world with that
/// many more of a class, its odds are that much higher.
void weigh_odds(const SvmParameters& parameters, KernelMachine& machine) {
    if (machine.sigmoids.empty()) return;
    auto sigmoid = machine.sigmoids.begin();
    for (std::size_t a = 0; a < machine.expansion().classes(); ++a) {
        for (std::size_t b = a + 1; b < machine.expansion().classes(); ++b)
            (sigmoid++)->offset -= std::log(parameters.weight_of(a) / parameters.weight_of(b));
    }
}

Json::Object facts_of(const SvmParameters& parameters) {
    Json::Object facts{{"tolerance", parameters.tolerance}};
    if (takes_cost(parameters.type)) facts.emplace_back("C", parameters.cost);
    if (takes_nu(parameters.type)) facts.emplace_back("nu", parameters.nu);
    if (parameters.type == SvmType::epsilon_svr) facts.emplace_back("epsilon", parameters.epsilon);
    return facts;
}

}  // namespace

FitOutcome fit_kernel_machine(const FitRequest& request, Context& context) {
    const TrainOptions& options = request.options;
    const Examples& examples = request.examples;
    std::vector<Index> classes(examples.classes.columns.begin(), examples.classes.columns.end());
    classes.resize(examples.size());
    const TrainingSet data =
        TrainingSet::sorted(examples.features.joined(), classes,
                            std::max<std::size_t>(examples.classes.width, 1), examples.values);

    SvmParameters parameters = options.svm;
    parameters.kernel.type = options.kernel.value_or(KernelType::rbf);
    parameters.cost = options.cost.value_or(1);
    const bool has_gamma = parameters.kernel.type != KernelType::linear &&
                           parameters.kernel.type != KernelType::precomputed;
    parameters.kernel.gamma = 0;
    if (has_gamma)
        parameters.kernel.gamma =
            options.gamma ? *options.gamma : scale_gamma(data.vectors->host());
    parameters.tolerance = options.tolerance.value_or(parameters.tolerance);
    check_trainable(data, parameters, request.source);
    parameters.class_weights = request.class_weights;

    FitOutcome outcome;
    Json held_out;
    if (const std::optional<SearchOptions> axes = search_for(options, data, parameters)) {
        const SearchResult& grid = outcome.search.emplace(search(data, parameters, *axes, context));
        parameters.cost = grid.best().cost;
        parameters.kernel.gamma = grid.best().gamma;
        const std::string split = fmt::format("{} random folds", grid.folds);
        held_out =
            Json::Object{{std::string(name_of(grid.metric)), grid.best().score}, {"split", split}};
        outcome.estimate =
            grid.regression()
                ? fmt::format("Held-out mean squared error {:.4g}: {}", grid.best().score, split)
                : fmt::format("Held-out {}accuracy {:.1f}%: {}",
                              grid.metric == Metric::accuracy ? "" : "weighted ",
                              100 * grid.best().score, split);
    }
    FoldDealer dealer(context.seed);
    const bool calibrates =
        options.probability || (!options.solver && outcome.search && classifies(parameters.type));
    KernelMachine& machine = outcome.machine.emplace<KernelMachine>(
        fit_machine(data, parameters, calibrates ? &dealer : nullptr, context).machine);
    weigh_odds(parameters, machine);
    outcome.facts = facts_of(parameters);
    outcome.facts.emplace_back("held_out", std::move(held_out));
    outcome.description = fmt::format(
        "SVM with {} kernel, C = {:g}{}, {}", name_of(parameters.kernel.type), parameters.cost,
        has_gamma ? fmt::format(", gamma = {:.4g}", parameters.kernel.gamma) : "",
        counted(machine.expansion().columns.size(), "support vector"));
    return outcome;
}

}  // namespace lexatlas
