#include "som/map_model.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/parallel.hpp"
#include "core/statistics.hpp"
#include "som/map/geometry.hpp"
#include "som/map/placing.hpp"
#include "som/topics/levels.hpp"
#include "som/topics/subclusters.hpp"

namespace lexatlas {

namespace {

/// Distances below the codebook's precision mean nothing.
float misfit_of(float fit) {
    return std::max(1 - fit, 1e-3F);
}

/// Where fits are low, as with words, a bad one is under a third of the usual. Where they are near
/// 1, it is three times the usual distance away. Either way it is among the worst twentieth.
float least_good_fit(float worst_twentieth, float usual, Distance distance) {
    const float far = std::max(1 - 9 * misfit_of(usual), -0.999F);
    return std::min(distance == Distance::cosine ? std::max(usual / 3, far) : far, worst_twentieth);
}

}  // namespace

MapModel::MapModel(const Grid& grid, Distance distance, ClusterRule rule, TopicTree tree,
                   TrainedMap map)
    : grid_(grid),
      distance_(distance),
      rule_(std::move(rule)),
      tree_(std::move(tree)),
      map_(std::move(map)),
      offsets_(unit_offsets(*map_.codebook, distance)),
      subclusters_(map_.bonus.size()) {}

MapModel MapModel::load(const ModelReader& model, Distance distance) {
    MapModel loaded(Grid::from_json(model.settings()["grid"]), distance,
                    ClusterRule::load(model, distance), TopicTree(),
                    {.codebook = load_codebook(model, "codebook"),
                     .bonus = model.array<float>("clusters.bonus")});
    loaded.subclusters_ = model.array<std::uint8_t>("clusters.subclusters");
    loaded.usual_fit_ = static_cast<float>(model.settings()["usual_fit"].number());
    loaded.least_fit_ = static_cast<float>(model.settings()["least_fit"].number());
    const std::size_t cells = loaded.rule_.clusters() * loaded.grid_.units();
    model.require(
        loaded.codebook().scales.size() == loaded.grid_.units() &&
            (loaded.rule_.meaning_columns() > 0 || loaded.width() == loaded.rule_.terms()) &&
            loaded.map_.bonus.size() == cells && loaded.subclusters_.size() == cells,
        "clusters");
    loaded.set_tree(TopicTree::load(model, loaded.rule_.clusters()));
    for (std::size_t at = 0; at < cells && !loaded.parts_.empty(); ++at)
        model.require(loaded.subclusters_[at] < loaded.parts_[at / loaded.grid_.units()].size(),
                      "levels");
    return loaded;
}

void MapModel::save(ModelWriter& model) const {
    model.set("grid", grid_.to_json());
    model.set("usual_fit", usual_fit_);
    model.set("least_fit", least_fit_);
    rule_.save(model);
    tree_.save(model);
    save_codebook(model, "codebook", codebook());
    model.add("clusters.bonus", map_.bonus);
    model.add("clusters.subclusters", subclusters_);
}

Placements MapModel::place(const Rows& vectors, std::span<const Index> clusters,
                           Coordinator& coordinator) const {
    const Matches matches =
        place_in_shards("place", vectors, map_.codebook, {.groups = clusters, .bonus = map_.bonus},
                        false, coordinator);
    const Matrix& rows = vectors->host();
    Placements placements(clusters.size());
    parallel_for(placements.size(), [&](std::size_t d) {
        const Index unit = matches.best[d];
        if (unit == no_index) return;
        double fit = matches.cosine[d];
        if (distance_ == Distance::euclidean)
            fit += 1 + offsets_[unit] - squared_norm(rows.row(d)) / 2;
        // Rounding in the codebook can take it just past 1, and a huge vector can overflow.
        fit = std::isnan(fit) ? -1 : std::clamp(fit, -1.0, 1.0);
        const auto [subcluster, leaf] = part_of(clusters[d], unit);
        placements[d] = {.cluster = clusters[d],
                         .subcluster = subcluster,
                         .leaf = leaf,
                         .unit = unit,
                         .second_unit = matches.second[d],
                         .fit = static_cast<float>(fit),
                         .outlier = fit < least_fit_};
    });
    return placements;
}

/// A document has helped to make its own unit. With s the unit's sum, its cosine to s - x is
/// (x . s - 1) / |s - x|; and its distance from the mean of m documents grows by m / (m - 1).
float MapModel::fit_if_new(const Placement& placement) const {
    const double scale = codebook().scales[placement.unit];
    if (distance_ == Distance::euclidean)
        return static_cast<float>(1 - (1 - placement.fit) / std::pow(std::max(1 - scale, 0.1), 2));
    const double rest = std::sqrt(std::max(1 - 2 * placement.fit * scale + scale * scale, 1e-4));
    return static_cast<float>(
        std::clamp<double>((placement.fit - scale) / rest, -1, placement.fit));
}

bool MapModel::is_drift(float fit) const {
    return (distance_ == Distance::cosine && fit < 0.8F * usual_fit_) ||
           1 - fit > 2.5F * misfit_of(usual_fit_);
}

void MapModel::set_tree(TopicTree tree) {
    tree_ = std::move(tree);
    const std::size_t level = tree_.cluster_level();
    if (level + 1 == tree_.levels()) return;
    std::vector<Index> children(tree_.clusters());
    std::vector<Index> subclusters;
    for (const Index cluster : tree_.parents()[level + 1])
        subclusters.push_back(children[cluster]++);
    parts_.resize(tree_.clusters());
    for (Index leaf = 0; leaf < tree_.leaves(); ++leaf)
        parts_[tree_.topic_of(leaf, level)].emplace_back(
            subclusters[tree_.topic_of(leaf, level + 1)], leaf);
}

// A map of the first release has parts that are no level of its tree.
std::pair<Index, Index> MapModel::part_of(Index cluster, Index unit) const {
    const Index part = subclusters_[cluster * grid_.units() + unit];
    return parts_.empty() ? std::pair(part, cluster) : parts_[cluster][part];
}

void MapModel::complete(Placements& placements, std::span<const std::size_t> repeats,
                        std::uint64_t seed, const Heritage& heritage) {
    work_together(
        {[&] {
             std::vector<float> fits(placements.size());
             parallel_for(fits.size(), [&](std::size_t d) {
                 fits[d] = placements[d].placed() ? fit_if_new(placements[d]) : INFINITY;
             });
             std::erase(fits, INFINITY);
             float worst = 0;
             in_parallel(
                 {[&] { usual_fit_ = median(fits); }, [&] { worst = quantile(fits, 0.05); }});
             least_fit_ = least_good_fit(worst, usual_fit_, distance_);
         },
         [&] {
             std::vector<std::size_t> distinct_hits(subclusters_.size());
             std::vector<std::size_t> hits(subclusters_.size());
             for (std::size_t d = 0; d < placements.size(); ++d) {
                 if (!placements[d].placed()) continue;
                 const std::size_t cell =
                     placements[d].cluster * grid_.units() + placements[d].unit;
                 ++distinct_hits[cell];
                 hits[cell] += repeats[d];
             }
             subclusters_ = find_subclusters(grid_, codebook(), distinct_hits, seed);
             if (heritage.tree.clusters() > 0)
                 std::ranges::copy(heritage.parts, subclusters_.begin());
             set_tree(with_fine_levels(tree_, codebook(), hits, subclusters_, heritage.tree));
         }});
    parallel_for(placements.size(), [&](std::size_t d) {
        Placement& placement = placements[d];
        if (!placement.placed()) return;
        std::tie(placement.subcluster, placement.leaf) = part_of(placement.cluster, placement.unit);
    });
    flag_outliers(placements, repeats);
}

void MapModel::flag_outliers(Placements& placements, std::span<const std::size_t> repeats) const {
    parallel_for(placements.size(), [&](std::size_t d) {
        Placement& placement = placements[d];
        if (placement.placed())
            placement.outlier =
                (repeats[d] > 1 ? placement.fit : fit_if_new(placement)) < least_fit_;
    });
}

Heritage MapModel::heritage() const {
    return {.tree = parts_.empty() ? TopicTree() : tree_, .parts = subclusters_};
}

}  // namespace lexatlas
