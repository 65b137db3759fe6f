#include "svm/selection/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/names.hpp"
#include "core/strings.hpp"
#include "svm/smo/cross_validation.hpp"

namespace lexatlas {
namespace {

void warn_of_small_classes(const TrainingSet& data, std::size_t folds, Journal& journal) {
    std::size_t small = 0;
    for (std::size_t c = 0; c < data.classes(); ++c) small += data.class_size(c) < folds ? 1 : 0;
    if (small == 0) return;
    journal.warn(fmt::format(
        "there are fewer examples than the {} folds in {}, so the scores say little of those",
        folds, counted(small, "class", "classes")));
}

Metric metric_for(const SvmParameters& parameters) {
    if (regresses(parameters.type)) return Metric::mse;
    const std::vector<double>& weights = parameters.class_weights;
    const bool even = weights.empty() || std::ranges::min(weights) == std::ranges::max(weights);
    return even ? Metric::accuracy : Metric::weighted_accuracy;
}

}  // namespace

Axis Axis::of(const std::vector<double>& given, bool matters, double base, int lowest,
              int highest) {
    if (!matters) return {.coarse = {base}};
    if (!given.empty()) return {.coarse = given};
    Axis axis{.coarse = {}, .ours = true};
    for (int power = lowest; power <= highest; ++power)
        axis.coarse.push_back(std::ldexp(base, 2 * power));
    return axis;
}

std::vector<double> Axis::around(double best) const {
    return ours ? std::vector{best / 2, best, best * 2} : std::vector{best};
}

const SearchCell& SearchResult::best() const {
    return *std::ranges::min_element(cells, {}, [&](const SearchCell& cell) {
        return std::tuple(regression() ? cell.score : -cell.score, cell.cost, cell.gamma);
    });
}

std::vector<double> SearchResult::axis(double SearchCell::* value) const {
    std::set<double> values;
    for (const SearchCell& cell : cells) values.insert(cell.*value);
    return {values.begin(), values.end()};
}

const SearchCell* SearchResult::find(double cost, double gamma) const {
    const auto found = std::ranges::find_if(
        cells, [&](const auto& cell) { return cell.cost == cost && cell.gamma == gamma; });
    return found == cells.end() ? nullptr : &*found;
}

Json SearchResult::to_json() const {
    const std::string name(name_of(metric));
    const auto describe = [&](const SearchCell& cell) -> Json {
        return Json::Object{{"C", cell.cost}, {"gamma", cell.gamma}, {name, cell.score}};
    };
    Json::Array list;
    std::ranges::transform(cells, std::back_inserter(list), describe);
    return Json::Object{{"format", "lexatlas-search"},
                        {"version", 1},
                        {"metric", name},
                        {"folds", folds},
                        {"best", describe(best())},
                        {"cells", std::move(list)}};
}

SearchResult search(const TrainingSet& data, const SvmParameters& base,
                    const SearchOptions& options, Context& context) {
    FoldDealer dealer(context.seed);
    const Folds folds = deal_folds(data, base.type, options.folds, dealer);
    if (classifies(base.type)) warn_of_small_classes(data, folds.size(), context.journal);
    SearchResult result{.metric = metric_for(base), .folds = folds.size()};

    const auto try_grid = [&](std::span<const double> costs, std::span<const double> gammas) {
        const std::size_t first = result.cells.size();
        std::vector<SvmParameters> cells;
        // Large C takes longest, so it starts first.
        for (const double cost : std::set<double, std::greater<>>(costs.begin(), costs.end())) {
            for (const double gamma : gammas) {
                if (result.find(cost, gamma)) continue;
                result.cells.push_back({.cost = cost, .gamma = gamma, .score = 0});
                cells.emplace_back(base).cost = cost;
                cells.back().kernel.gamma = gamma;
            }
        }
        if (cells.empty()) return;
        const auto predictions = cross_validate(data, cells, folds, context);
        parallel_for(cells.size(), [&](std::size_t i) {
            result.cells[first + i].score = validation_score(data, base, predictions[i]);
        });
    };

    // Only a bounded kernel can afford a very large C: the others converge too slowly there.
    const KernelType kernel = base.kernel.type;
    const bool bounded = kernel == KernelType::rbf || kernel == KernelType::sigmoid;
    const bool has_gamma = bounded || kernel == KernelType::polynomial;
    const Axis costs = Axis::of(options.costs, base.type != SvmType::nu_svc, base.cost,
                                bounded ? -1 : -3, bounded ? 4 : 2);
    const Axis gammas = Axis::of(options.gammas, has_gamma, base.kernel.gamma, -3, bounded ? 2 : 0);
    try_grid(costs.coarse, gammas.coarse);
    const SearchCell best = result.best();
    try_grid(costs.around(best.cost), gammas.around(best.gamma));
    return result;
}

}  // namespace lexatlas
