#include "som/map_model.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"

namespace lexatlas {

MapModel::MapModel(const Grid& grid, TrainedMap map, Clustering clustering)
    : grid_(grid),
      codebook_(std::move(map.codebook)),
      bonus_(std::move(map.bonus)),
      sums_(std::move(clustering.sums)),
      sizes_(std::move(clustering.sizes)),
      numbers_(sequence(sizes_.size())),
      judge_(sums_, sizes_) {}

MapModel MapModel::load(const ModelReader& model) {
    const Json& settings = model.settings()["grid"];
    const Grid grid{.columns = settings["columns"].count(),
                    .rows = settings["rows"].count(),
                    .shape = parse_name<GridShape>(settings["shape"].text(), "grid")};
    TrainedMap map{
        .codebook = std::make_shared<SparseCodebook>(SparseCodebook{
            .weights = model.matrix("codebook"), .scales = model.array<float>("codebook.scales")}),
        .bonus = model.array<float>("clusters.bonus")};
    Clustering clustering{.sums = model.matrix("clusters.sums"),
                          .sizes = model.array<Index>("clusters.sizes")};
    std::vector<Index> numbers = model.array<Index>("clusters.numbers");
    const std::size_t clusters = numbers.size();
    model.require(map.codebook->weights.width == grid.units() &&
                      map.codebook->scales.size() == grid.units() &&
                      map.bonus.size() == clusters * grid.units(),
                  "codebook");
    model.require(clusters > 0 && clustering.sums.width == clusters &&
                      clustering.sizes.size() == clusters &&
                      clustering.sums.rows() == map.codebook->weights.rows() &&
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
    model.add("codebook", codebook_->weights);
    model.add("codebook.scales", codebook_->scales);
    model.add("clusters.bonus", bonus_);
    model.add("clusters.sums", sums_);
    model.add("clusters.sizes", sizes_);
    model.add("clusters.numbers", numbers_);
}

Placements MapModel::place(const SparseMatrix& shares, const Rows& vectors, Device& device) const {
    Placements placements{.clusters = std::vector<Index>(shares.rows())};
    parallel_ranges(shares.rows(), [&](std::size_t first, std::size_t last) {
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
    return select_rows(transpose(sums_), order);
}

}  // namespace lexatlas
