#include "som/map_model.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "core/statistics.hpp"
#include "som/map/geometry.hpp"
#include "som/topics/subclusters.hpp"

namespace lexatlas {

namespace {

/// Distances below the codebook's precision mean nothing.
float misfit_of(float fit) {
    return std::max(1 - fit, 1e-3F);
}

/// Where fits are low, as with words, a bad one is under a third of the usual. Where they are near
/// 1, it is three times the usual distance away. Either way it is among the worst twentieth.
float least_good_fit(std::vector<float> fits, float usual, Distance distance) {
    const float far = std::max(1 - 9 * misfit_of(usual), -0.999F);
    return std::min(distance == Distance::cosine ? std::max(usual / 3, far) : far,
                    quantile(std::move(fits), 0.05));
}

}  // namespace

MapModel::MapModel(const Grid& grid, Distance distance, ClusterRule rule, TrainedMap map)
    : grid_(grid),
      distance_(distance),
      rule_(std::move(rule)),
      tree_(rule_.clusters()),
      map_(std::move(map)),
      offsets_(unit_offsets(*map_.codebook, distance)),
      subclusters_(map_.bonus.size()) {}

MapModel MapModel::load(const ModelReader& model, Distance distance) {
    MapModel loaded(Grid::from_json(model.settings()["grid"]), distance,
                    ClusterRule::load(model, distance),
                    {.codebook = load_codebook(model, "codebook"),
                     .bonus = model.array<float>("clusters.bonus")});
    loaded.subclusters_ = model.array<std::uint8_t>("clusters.subclusters");
    loaded.tree_ = TopicTree::load(model, loaded.rule_.clusters());
    loaded.usual_fit_ = static_cast<float>(model.settings()["usual_fit"].number());
    loaded.least_fit_ = static_cast<float>(model.settings()["least_fit"].number());
    const std::size_t cells = loaded.rule_.clusters() * loaded.grid_.units();
    model.require(
        loaded.codebook().scales.size() == loaded.grid_.units() &&
            (loaded.rule_.meaning_columns() > 0 || loaded.width() == loaded.rule_.terms()) &&
            loaded.map_.bonus.size() == cells && loaded.subclusters_.size() == cells,
        "clusters");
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
    constexpr double seconds_per_product = 4e-11;
    const Work work{.core_seconds = seconds_per_product *
                                    static_cast<double>(vectors->shape().nonzeros * grid_.units())};
    Matches matches(clusters.size());
    coordinator.run_on_shards(
        "place", vectors, work, [&](Device& device, const Rows& shard, std::size_t first) {
            const Matches found = device.maps().place(
                shard, map_.codebook,
                {.groups = clusters.subspan(first, shard->shape().rows), .bonus = map_.bonus});
            std::ranges::copy(found.best, &matches.best[first]);
            std::ranges::copy(found.second, &matches.second[first]);
            std::ranges::copy(found.cosine, &matches.cosine[first]);
        });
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
        placements[d] = {.cluster = clusters[d],
                         .subcluster = subcluster(clusters[d], unit),
                         .leaf = leaf_of(clusters[d], unit),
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

Index MapModel::leaf_of(Index cluster, Index unit) const {
    if (tree_.levels() == 1) return cluster;
    const std::vector<Index> parts = tree_.children(1, cluster);
    return parts[std::min<std::size_t>(subcluster(cluster, unit), parts.size() - 1)];
}

/// The broad level has the clusters of each quarter of the map, and the fine one the sub-clusters.
void MapModel::grow_tree(const Placements& placements) {
    std::vector<std::array<std::size_t, 4>> hits(rule_.clusters());
    std::vector<Index> parts(rule_.clusters(), 1);
    for (const Placement& at : placements) {
        if (!at.placed()) continue;
        ++hits[at.cluster][2 * (at.unit % grid_.columns) / grid_.columns +
                           2 * (2 * (at.unit / grid_.columns) / grid_.rows)];
        parts[at.cluster] = std::max(parts[at.cluster], subcluster(at.cluster, at.unit) + 1);
    }
    std::vector<std::vector<Index>> parents(3);
    std::vector<Index> quarters;
    for (Index c = 0; c < hits.size(); ++c) {
        const Index quarter = std::ranges::max_element(hits[c]) - hits[c].begin();
        if (std::ranges::count(quarters, quarter) == 0) quarters.push_back(quarter);
        parents[1].push_back(std::ranges::find(quarters, quarter) - quarters.begin());
        parents[2].insert(parents[2].end(), parts[c], c);
    }
    parents[0].assign(quarters.size(), no_index);
    tree_ = {std::move(parents), 1};
}

void MapModel::complete(Placements& placements, std::span<const std::size_t> repeats,
                        std::uint64_t seed) {
    std::vector<Index> clusters(placements.size());
    std::vector<Index> units(placements.size());
    std::vector<float> fits;
    for (std::size_t d = 0; d < placements.size(); ++d) {
        clusters[d] = placements[d].cluster;
        units[d] = placements[d].unit;
        if (placements[d].placed()) fits.push_back(fit_if_new(placements[d]));
    }
    in_parallel({[&] {
                     usual_fit_ = median(fits);
                     least_fit_ = least_good_fit(std::move(fits), usual_fit_, distance_);
                 },
                 [&] {
                     subclusters_ = find_subclusters(grid_, codebook(), clusters, rule_.clusters(),
                                                     units, seed);
                 }});
    grow_tree(placements);
    parallel_for(placements.size(), [&](std::size_t d) {
        Placement& placement = placements[d];
        if (!placement.placed()) return;
        placement.subcluster = subcluster(placement.cluster, placement.unit);
        placement.leaf = leaf_of(placement.cluster, placement.unit);
        placement.outlier = (repeats[d] > 1 ? placement.fit : fit_if_new(placement)) < least_fit_;
    });
}

}  // namespace lexatlas
