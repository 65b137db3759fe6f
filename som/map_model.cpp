#include "som/map_model.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"

namespace lexatlas {
namespace {

std::shared_ptr<const SparseCodebook> load_codebook(const ModelReader& model,
                                                    const std::string& name, std::size_t units) {
    auto codebook = std::make_shared<SparseCodebook>(SparseCodebook{
        .weights = model.matrix(name), .scales = model.array<float>(name + ".scales")});
    model.require(codebook->weights.width == units && codebook->scales.size() == units, name);
    return codebook;
}

void save_codebook(ModelWriter& model, const std::string& name, const SparseCodebook& codebook) {
    model.add(name, codebook.weights);
    model.add(name + ".scales", codebook.scales);
}

}  // namespace

MapModel::MapModel(const Grid& grid, TrainedMap map, Clustering clustering)
    : grid_(grid),
      codebook_(std::move(map.codebook)),
      bonus_(std::move(map.bonus)),
      sums_(std::move(clustering.sums)),
      sizes_(std::move(clustering.sizes)),
      numbers_(sequence(sizes_.size())),
      centroids_(std::move(clustering.centroids)),
      judge_(sums_, sizes_) {
    if (centroids_) centroid_judge_.emplace(centroids_);
}

MapModel MapModel::load(const ModelReader& model) {
    const Json& settings = model.settings()["grid"];
    const Grid grid{.columns = settings["columns"].count(),
                    .rows = settings["rows"].count(),
                    .shape = parse_name<GridShape>(settings["shape"].text(), "grid")};
    std::vector<Index> numbers = model.array<Index>("clusters.numbers");
    const std::size_t clusters = numbers.size();
    TrainedMap map{.codebook = load_codebook(model, "codebook", grid.units()),
                   .bonus = model.array<float>("clusters.bonus")};
    Clustering clustering{.sums = model.matrix("clusters.sums"),
                          .sizes = model.array<Index>("clusters.sizes")};
    if (clustering.sums.rows() == 0)
        clustering.centroids = load_codebook(model, "centroids", clusters);
    const SparseMatrix& judged_by =
        clustering.centroids ? clustering.centroids->weights : clustering.sums;
    model.require(
        clusters > 0 && clustering.sums.width == clusters && clustering.sizes.size() == clusters &&
            judged_by.rows() == map.codebook->weights.rows() &&
            map.bonus.size() == clusters * grid.units() &&
            std::ranges::all_of(clustering.sums.values, [](float sum) { return sum > 0; }) &&
            std::ranges::is_permutation(numbers, sequence(clusters)),
        "clusters");
    MapModel loaded(grid, std::move(map), std::move(clustering));
    loaded.numbers_ = std::move(numbers);
    return loaded;
}

void MapModel::save(ModelWriter& model) const {
    model.set("grid", Json::Object{{"rows", grid_.rows},
                                   {"columns", grid_.columns},
                                   {"shape", name_of(grid_.shape)}});
    save_codebook(model, "codebook", *codebook_);
    if (centroids_) save_codebook(model, "centroids", *centroids_);
    model.add("clusters.bonus", bonus_);
    model.add("clusters.sums", sums_);
    model.add("clusters.sizes", sizes_);
    model.add("clusters.numbers", numbers_);
}

Placements MapModel::place(const SparseMatrix& shares, const Rows& vectors, Device& device) const {
    Placements placements{.clusters = std::vector<Index>(shares.rows())};
    if (centroid_judge_)
        std::ranges::copy(centroid_judge_->place(shares, {}).best, placements.clusters.begin());
    parallel_ranges(centroid_judge_ ? 0 : shares.rows(), [&](std::size_t first, std::size_t last) {
        std::vector<float> scratch;
        for (std::size_t d = first; d < last; ++d) {
            placements.clusters[d] = judge_.best_cluster(shares.row(d), no_index, scratch);
        }
    });
    placements.matches =
        device.maps().place(vectors, codebook_, {.groups = placements.clusters, .bonus = bonus_});
    for (Index& cluster : placements.clusters) {
        if (cluster != no_index) cluster = numbers_[cluster];
    }
    return placements;
}

Work MapModel::placing_work(std::size_t nonzeros) const {
    constexpr double seconds_per_product = 4e-11;
    return {seconds_per_product * static_cast<double>(nonzeros * grid_.units())};
}

void MapModel::number_by_size(Placements& placements) {
    std::vector<std::size_t> sizes(clusters());
    for (const Index cluster : placements.clusters) {
        if (cluster != no_index) ++sizes[cluster];
    }
    std::vector<Index> order = sequence(clusters());
    std::ranges::stable_sort(order, std::greater{}, [&](Index cluster) { return sizes[cluster]; });
    std::vector<Index> rank(clusters());
    for (Index place = 0; place < clusters(); ++place) rank[order[place]] = place;
    for (Index& number : numbers_) number = rank[number];
    for (Index& cluster : placements.clusters) {
        if (cluster != no_index) cluster = rank[cluster];
    }
}

SparseMatrix MapModel::cluster_sums() const {
    std::vector<Index> order(clusters());
    for (Index found = 0; found < clusters(); ++found) order[numbers_[found]] = found;
    return select_rows(transpose(centroids_ ? centroids_->weights : sums_), order);
}

}  // namespace lexatlas
