// The two best units of each document, with the CPU's bits.
#include "tiles.cl"

typedef struct {
    float best_score;
    float second_score;
    uint best;
    uint second;
    float cosine;
} Leaders;

/// Of equal scores, the one offered first stays ahead.
HELPER void offer(Leaders* leaders, float score, uint unit, float cosine) {
    if (score > leaders->best_score) {
        leaders->second_score = leaders->best_score;
        leaders->second = leaders->best;
        leaders->best_score = score;
        leaders->best = unit;
        leaders->cosine = cosine;
    } else if (score > leaders->second_score) {
        leaders->second_score = score;
        leaders->second = unit;
    }
}

/// One team per drawn document, eight units of the tile a lane. Bound by the caches: each
/// entry of the document reads 512 bytes of the tile.
KERNEL void search_tile(MATRIX(documents), ulong count, uint shift,
                        global const ushort8* restrict weights, ulong start,
                        uint first_unit, uint units, global const float* scales,
                        global const uint* groups, global const float* bonus,
                        global float2* scores, global uint* best, global uint* second,
                        global float* cosines) {
    local Leaders posted[GROUP_SIZE];
    const uint d = (uint)team_number();
    const uint row = drawn_document(d, shift);
    const ulong first = d < count ? documents_offsets[row] : 0;
    const ulong last = d < count ? documents_offsets[row + 1] : 0;

    // Each product is exact, and they are summed in the order of the terms.
    float8 sums = 0.0f;
    bool filled = false;  // A dense document of zeros is an empty one.
    for (ulong at = first; at < last; ++at) {
        filled = filled || documents_columns || documents_values[at] != 0;
        const float value = as_float(as_uint(documents_values[at]) & 0xFFFFFF00u);
        const ulong term = column_at(documents_columns, first, at);
        const ushort8 own = weights[start / HELD + term * TEAM_SIZE + lane_number()];
        sums = fma((float8)(value), as_float8(convert_uint8(own) << 16), sums);
    }
    const float products[HELD] = {sums.s0, sums.s1, sums.s2, sums.s3,
                                  sums.s4, sums.s5, sums.s6, sums.s7};

    const Leaders none = {-INFINITY, -INFINITY, NO_INDEX, NO_INDEX, 0};
    Leaders leaders = none;
    const ulong bonus_row = groups && filled ? (ulong)groups[d] * units : 0;
#pragma unroll
    for (uint k = 0; k < HELD; ++k) {
        const uint unit = first_unit + lane_number() * HELD + k;
        if (!filled || unit >= units) continue;
        // As a multiply-add it cannot be fused with the next sum, even by a driver that would.
        const float cosine = fma(products[k], scales[unit], 0.0f);
        offer(&leaders, cosine + (bonus ? bonus[bonus_row + unit] : 0.0f), unit, cosine);
    }
    posted[place_in_group()] = leaders;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (d >= count || lane_number() != 0) return;

    leaders = none;
    if (first_unit > 0)
        leaders = (Leaders){scores[d].x, scores[d].y, best[d], second[d], cosines[d]};
    for (uint lane = 0; lane < TEAM_SIZE; ++lane) {
        local const Leaders* post = &posted[place_in_group() + lane];
        if (post->best_score <= leaders.second_score) continue;
        offer(&leaders, post->best_score, post->best, post->cosine);
        offer(&leaders, post->second_score, post->second, 0);
    }
    scores[d] = (float2)(leaders.best_score, leaders.second_score);
    best[d] = leaders.best;
    second[d] = leaders.second;
    cosines[d] = leaders.cosine;
}

/// One team per term.
KERNEL void expand_tile(MATRIX(weights), ulong terms, uint first_unit, global ushort* tile) {
    const ulong term = team_number();
    if (term >= terms) return;
    const ulong last = weights_offsets[term + 1];
    for (ulong at = first_reaching(weights_columns, weights_offsets[term], last, first_unit) +
                    lane_number();
         at < last && weights_columns[at] < first_unit + TILE_UNITS; at += TEAM_SIZE) {
        tile[term * TILE_UNITS + weights_columns[at] - first_unit] =
            to_bfloat16(weights_values[at]);
    }
}
