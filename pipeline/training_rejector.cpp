#include "pipeline/training_rejector.hpp"

#include "features/neighbours/search.hpp"

namespace lexatlas {
namespace {

/// Enough to place a rate of 5% to within a quarter of a point.
constexpr std::size_t enough_probes = 8000;

/// Documents that a machine did not learn from, as rows of the pool.
struct Probes {
    std::vector<Index> all{};     ///< Ascending.
    std::vector<Index> tested{};  ///< Some of them,
    std::vector<double> leads{};  ///< and their leads.
};

std::vector<Probes> held_out_probes(std::span<const std::vector<HeldOutLead>> folds,
                                    const Pool& pool) {
    std::size_t count = 0;
    for (const auto& fold : folds) count += fold.size();
    const std::size_t step = std::max<std::size_t>(divide_up(count, enough_probes), 1);
    std::vector<Probes> by_fold;
    for (const auto& fold : folds) {
        Probes& probes = by_fold.emplace_back();
        for (std::size_t i = 0; const auto [example, lead] : fold) {
            probes.all.push_back(pool.examples[example]);
            if (i++ % step != 0) continue;
            probes.tested.push_back(pool.examples[example]);
            probes.leads.push_back(lead);
        }
    }
    return by_fold;
}

/// Self-training fits to those that it is surest of, so the least familiar are still unseen.
Probes unlabelled_probes(const Trained& trained, const Pool& pool, Context& context) {
    Probes probes;
    const std::size_t step =
        std::max<std::size_t>(divide_up(pool.unlabelled.size(), enough_probes), 5);
    for (std::size_t i = 0; i < pool.unlabelled.size(); i += step) {
        if (!pool.documents.is_blank(pool.unlabelled[i])) probes.all.push_back(pool.unlabelled[i]);
    }
    if (probes.all.empty()) return probes;
    probes.tested = probes.all;
    probes.leads.resize(probes.all.size());
    Features rows = pool.documents.select(probes.all);
    if (!trained.feature_weights.empty()) {
        rows.sparse = context.coordinator.cpu().features().weigh(
            rows.sparse, {.sublinear = false, .idf = trained.feature_weights});
    }
    const auto take = [&](std::size_t i, std::span<const double> outputs) {
        probes.leads[i] = Familiarity::lead_of(outputs);
    };
    trained.scorer->score(rows, take, context);
    return probes;
}

/// To the exemplars that are not among the probes, and so are no copies or siblings of them.
std::vector<double> nearness_of(const Probes& probes, const Pool& pool,
                                std::span<const Index> exemplars, Context& context) {
    std::vector<double> nearness(probes.tested.size());
    std::vector<Index> others;
    std::ranges::copy_if(exemplars, std::back_inserter(others),
                         [&](Index row) { return !std::ranges::binary_search(probes.all, row); });
    if (others.empty() || nearness.empty()) return nearness;
    const Rows& vectors = pool.documents.dense;
    const Neighbours found = nearest_rows(
        select_rows(vectors, others), select_rows(vectors->host(), probes.tested), 1, 0, context);
    for (std::size_t i = 0; i < nearness.size(); ++i)
        nearness[i] = found.of(i).empty() ? 0 : found.of(i).front().score;
    return nearness;
}

}  // namespace

std::optional<Rejector> fit_rejector(const FitOutcome& outcome, const Pool& pool,
                                     std::span<const Index> exemplars, Context& context) {
    std::vector<Probes> folds = held_out_probes(outcome.leads, pool);
    if (folds.empty() && !outcome.trained.guesses.empty())
        folds = {unlabelled_probes(outcome.trained, pool, context)};
    std::vector<Familiarity> held_out;
    for (const Probes& probes : folds) {
        for (std::size_t i = 0; const double near : nearness_of(probes, pool, exemplars, context))
            held_out.push_back({.lead = probes.leads[i++], .nearness = near});
    }
    if (held_out.empty()) return std::nullopt;
    return Rejector(held_out);
}

}  // namespace lexatlas
