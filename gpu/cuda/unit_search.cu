#include "gpu/cuda/unit_search.hpp"

#include "gpu/cuda/launch.cuh"

namespace lexatlas::cuda {
namespace {

constexpr int lane_units = tile_units / warp_size;

struct Tile {
    const Bfloat16* weights;
    Index first_unit;
    Index units;  ///< Of the whole map.
    const float* scales;
    const Index* groups;
    const float* bonus;
};

struct Leaders {
    float2* scores;
    Index* best;
    Index* second;
    float* cosine;
};

__device__ void add_products(float value, const uint4& packed, float (&sums)[lane_units]) {
    const unsigned pairs[] = {packed.x, packed.y, packed.z, packed.w};
#pragma unroll
    for (int k = 0; k < lane_units; k += 2) {
        sums[k] = fmaf(value, float_of(pairs[k / 2] << 16), sums[k]);
        sums[k + 1] = fmaf(value, float_of(pairs[k / 2] & 0xFFFF0000U), sums[k + 1]);
    }
}

/// The dot products of a document with this lane's units, summed in the order of its terms.
__device__ void lane_products(const MatrixView& documents, std::size_t d, const Bfloat16* tile,
                              float (&sums)[lane_units]) {
    const uint4* weights = reinterpret_cast<const uint4*>(tile) + lane_number();
    const std::uint64_t last = documents.offsets[d + 1];
    for (std::uint64_t start = documents.offsets[d]; start < last; start += warp_size) {
        const int count = static_cast<int>(min(last - start, std::uint64_t{warp_size}));
        const bool held = lane_number() < count;
        const Index term = held ? documents.columns[start + lane_number()] : 0;
        const float value =
            held ? cut_for_exact_product(documents.values[start + lane_number()]) : 0;
        // Four loads in flight. Lanes past the end add zero times term 0.
        for (int first = 0; first < count; first += 4) {
            uint4 packed[4];
#pragma unroll
            for (int k = 0; k < 4; ++k) {
                packed[k] = __ldg(weights +
                                  std::size_t{__shfl_sync(all_lanes, term, first + k)} * warp_size);
            }
#pragma unroll
            for (int k = 0; k < 4; ++k) {
                add_products(__shfl_sync(all_lanes, value, first + k), packed[k], sums);
            }
        }
    }
}

struct Candidate {
    float score;
    Index unit;
    float cosine;
};

/// The warp's best unit, which is then struck off.
__device__ Candidate take_best(float (&scores)[lane_units], const float (&cosines)[lane_units],
                               Index first_unit) {
    Candidate own{.score = scores[0], .unit = first_unit, .cosine = cosines[0]};
#pragma unroll
    for (int k = 1; k < lane_units; ++k) {
        if (scores[k] > own.score)
            own = {.score = scores[k], .unit = first_unit + k, .cosine = cosines[k]};
    }
    const unsigned key = ordered(own.score);
    const auto lane = static_cast<int>(first_lane(key == warp_max(key)));
    const Candidate best{.score = __shfl_sync(all_lanes, own.score, lane),
                         .unit = __shfl_sync(all_lanes, own.unit, lane),
                         .cosine = __shfl_sync(all_lanes, own.cosine, lane)};
#pragma unroll
    for (int k = 0; k < lane_units; ++k) {
        if (first_unit + k == best.unit) scores[k] = -INFINITY;
    }
    return best;
}

/// One warp per document, eight units a lane. Bound by the caches: each entry of the document
/// reads 512 bytes of the tile.
__global__ void __launch_bounds__(block_threads)
    search_tile(MatrixView documents, Thinning thinning, Tile tile, Leaders leaders) {
    const std::size_t d = warp_number();
    if (d >= thinning.count(documents.rows)) return;
    const Index row = thinning.document(d);
    if (documents.offsets[row] == documents.offsets[row + 1]) return;
    float2 top = tile.first_unit == 0 ? make_float2(-INFINITY, -INFINITY) : leaders.scores[d];
    const float* bonus =
        tile.groups ? tile.bonus + std::size_t{tile.groups[d]} * tile.units : tile.bonus;

    float cosines[lane_units] = {};
    lane_products(documents, row, tile.weights, cosines);
    const Index first_unit = tile.first_unit + lane_number() * lane_units;
    float scores[lane_units];
    float highest = -INFINITY;
#pragma unroll
    for (int k = 0; k < lane_units; ++k) {
        const Index unit = first_unit + k;
        scores[k] = -INFINITY;
        if (unit >= tile.units) continue;
        // Rounded apart, as on the CPU.
        cosines[k] = __fmul_rn(cosines[k], __ldg(tile.scales + unit));
        scores[k] = __fadd_rn(cosines[k], bonus ? __ldg(bonus + unit) : 0);
        highest = fmaxf(highest, scores[k]);
    }
    if (!__any_sync(all_lanes, highest > top.y)) return;

    const Candidate first = take_best(scores, cosines, first_unit);
    const Candidate second = take_best(scores, cosines, first_unit);
    if (lane_number() != 0) return;
    if (first.score > top.x) {
        leaders.second[d] = second.score > top.x ? second.unit : leaders.best[d];
        leaders.best[d] = first.unit;
        leaders.cosine[d] = first.cosine;
        top = make_float2(first.score, fmaxf(second.score, top.x));
    } else {
        leaders.second[d] = first.unit;
        top.y = first.score;
    }
    leaders.scores[d] = top;
}

/// One warp per term: writes its weights for one tile's units into a tile of zeros.
__global__ void expand_tile(MatrixView weights, Index first_unit, Bfloat16* tile) {
    const std::size_t term = warp_number();
    if (term >= weights.rows) return;
    for (auto at = weights.offsets[term] + lane_number(); at < weights.offsets[term + 1];
         at += warp_size) {
        const Index place = weights.columns[at] - first_unit;
        if (place < tile_units) tile[term * tile_units + place] = to_bfloat16(weights.values[at]);
    }
}

}  // namespace

UnitSearch::UnitSearch(Gpu& gpu, const DeviceMatrix& documents, std::size_t units,
                       const Attraction& attraction, Thinning thinning)
    : documents_(documents.view()),
      thinning_(thinning),
      count_(thinning.count(documents_.rows)),
      units_(units),
      groups_(gpu, attraction.groups),
      bonus_(gpu, attraction.bonus),
      scores_(gpu, count_),
      best_(gpu, count_),
      second_(gpu, count_),
      cosine_(zeros<float>(gpu, count_)) {
    best_.fill_bytes(0xFF);
    second_.fill_bytes(0xFF);
}

void UnitSearch::offer(const Bfloat16* tile, std::size_t first_unit, const float* scales) {
    launch(search_tile, warp_per(count_), documents_, thinning_,
           Tile{.weights = tile,
                .first_unit = static_cast<Index>(first_unit),
                .units = static_cast<Index>(units_),
                .scales = scales,
                .groups = groups_.data(),
                .bonus = bonus_.data()},
           Leaders{.scores = scores_.data(),
                   .best = best_.data(),
                   .second = second_.data(),
                   .cosine = cosine_.data()});
}

Matches UnitSearch::matches() const {
    Matches matches;
    matches.best = best_.download();
    matches.second = second_.download();
    matches.cosine = cosine_.download();
    return matches;
}

StoredCodebook::StoredCodebook(Gpu& gpu, std::shared_ptr<const SparseCodebook> codebook)
    : gpu_(gpu),
      codebook_(std::move(codebook)),
      weights_(gpu, codebook_->weights),
      scales_(gpu, codebook_->scales) {}

Matches StoredCodebook::place(const Rows& documents, const Attraction& attraction) const {
    const SharedMatrix matrix = resident(gpu_, documents);
    const std::size_t terms = weights_.shape().rows;
    const Array<Bfloat16> tile(gpu_, terms * tile_units);
    UnitSearch search(gpu_, *matrix, scales_.size(), attraction);
    for (Index first = 0; first < scales_.size(); first += tile_units) {
        tile.fill_bytes(0);
        launch(expand_tile, warp_per(terms), weights_.view(), first, tile.data());
        search.offer(tile.data(), first, scales_.data());
    }
    return search.matches();
}

}  // namespace lexatlas::cuda
