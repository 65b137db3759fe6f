#include "gpu/common/unit_search.hpp"

#include "gpu/cuda/launch.cuh"

namespace lexatlas::gpu {

using namespace cuda;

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
/// False for a dense document of zeros, which is an empty one.
template <bool Dense>
__device__ bool lane_products(const MatrixView& documents, std::size_t d, const Bfloat16* tile,
                              float (&sums)[lane_units]) {
    const uint4* weights = reinterpret_cast<const uint4*>(tile) + lane_number();
    const std::uint64_t origin = documents.offsets[d];
    const std::uint64_t last = documents.offsets[d + 1];
    bool filled = false;
    for (std::uint64_t start = origin; start < last; start += warp_size) {
        const int count = static_cast<int>(min(last - start, std::uint64_t{warp_size}));
        const bool held = lane_number() < count;
        const std::uint64_t at = start + lane_number();
        Index term = 0;
        if (held) term = Dense ? at - origin : documents.columns[at];
        const float entry = held ? documents.values[at] : 0;
        const float value = cut_for_exact_product(entry);
        filled = filled || entry != 0;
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
    return !Dense || __any_sync(all_lanes, filled);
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
template <bool Dense>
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
    if (!lane_products<Dense>(documents, row, tile.weights, cosines)) return;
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

/// One warp per term.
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

void UnitSearch::offer(const Array<Bfloat16>& weights, std::size_t start, Index first_unit) {
    launch(gpu_, documents_.dense() ? search_tile<true> : search_tile<false>,
           warp_per(best_.size()), documents_, thinning_,
           Tile{.weights = weights.data() + start,
                .first_unit = first_unit,
                .units = units_,
                .scales = scales_.data(),
                .groups = groups_.data(),
                .bonus = bonus_.data()},
           Leaders{.scores = reinterpret_cast<float2*>(scores_.data()),
                   .best = best_.data(),
                   .second = second_.data(),
                   .cosine = cosine_.data()});
}

void StoredCodebook::expand(Index first_unit, const Array<Bfloat16>& tile) {
    launch(gpu_, expand_tile, warp_per(weights_.rows()), weights_, first_unit, tile);
}

}  // namespace lexatlas::gpu
