#include "gpu/opencl/unit_search.hpp"

namespace lexatlas::opencl {

UnitSearch::UnitSearch(Gpu& gpu, const DeviceMatrix& documents, std::size_t units,
                       const Attraction& attraction, Thinning thinning)
    : gpu_(gpu),
      documents_(documents),
      units_(units),
      thinning_(thinning),
      groups_(gpu, attraction.groups),
      bonus_(gpu, attraction.bonus),
      leaders_(gpu, thinning.count(documents.rows())) {}

void UnitSearch::offer(const Array<Bfloat16>& weights, std::size_t terms, std::size_t tile,
                       Index first_unit, const Array<float>& scales) const {
    gpu_.run("search/search_tile", team_per(leaders_.size()), documents_, leaders_.size(),
             thinning_.shift, weights, terms, tile, first_unit, units_, scales, groups_, bonus_,
             leaders_);
}

Matches UnitSearch::matches() const {
    Matches matches(leaders_.size());
    for (std::size_t d = 0; const Leaders& leaders : leaders_.download()) {
        matches.best[d] = leaders.best;
        matches.second[d] = leaders.second;
        matches.cosine[d++] = leaders.cosine;
    }
    return matches;
}

StoredCodebook::StoredCodebook(Gpu& gpu, std::shared_ptr<const SparseCodebook> source)
    : gpu_(gpu),
      source_(std::move(source)),
      weights_(gpu, source_->weights),
      scales_(gpu, source_->scales) {}

Matches StoredCodebook::place(const Rows& documents, const Attraction& attraction) const {
    const SharedMatrix matrix = resident(gpu_, documents);
    const std::size_t terms = weights_.rows();
    const Array<Bfloat16> tile(gpu_, terms * tile_units);
    const UnitSearch search(gpu_, *matrix, scales_.size(), attraction, {});
    for (Index first = 0; first < scales_.size(); first += tile_units) {
        tile.fill(0);
        gpu_.run("search/expand_tile", team_per(terms), weights_, terms, first, tile);
        search.offer(tile, terms, 0, first, scales_);
    }
    return search.matches();
}

}  // namespace lexatlas::opencl
