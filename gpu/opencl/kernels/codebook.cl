#include "tiles.cl"

/// As in gpu/common/codebook.hpp.
typedef struct {
    int columns;
    int rows;
    int phases;
    int vertical_reach;
    int horizontal_reach;
} Blur;

/// One item per term.
KERNEL void scale_terms(MATRIX(postings), ulong terms, global float* scales) {
    const ulong term = item_number();
    if (term >= terms) return;
    double total = 0;
    for (ulong at = postings_offsets[term]; at < postings_offsets[term + 1]; ++at)
        total += fabs(postings_values[at]);
    scales[term] = total > 1e-25 ? (float)(FIXED_ONE / total) : 1.0f;
}

/// One item per drawn document.
KERNEL void place_winners(global const uint* drawn, ulong count, uint shift, global uint* winners) {
    const ulong i = item_number();
    if (i < count) winners[drawn_document((uint)i, shift)] = drawn[i];
}

/// The sums of a unit's column, weighed by their distance, from the rows of one phase.
HELPER float blur_down_column(Blur blur, global const float* taps, global const int* sums, int unit,
                              int phase) {
    const int y = unit / blur.columns;
    const int top = max(y - blur.vertical_reach, 0);
    const int bottom = min(y + blur.vertical_reach, blur.rows - 1);
    float sum = 0;
    for (int from = top + ((top ^ phase) & (blur.phases - 1)); from <= bottom; from += blur.phases)
        sum = fma(taps[abs(from - y)], (float)sums[unit + (from - y) * blur.columns], sum);
    return sum;
}

/// `blurred` has `phases` places for each unit, in the order of their half steps.
HELPER float blur_along_row(Blur blur, global const float* taps, global const float* blurred,
                            int unit) {
    const int y = unit / blur.columns;
    const int places = blur.columns * blur.phases;
    const int centre = (unit - y * blur.columns) * blur.phases + (y & (blur.phases - 1));
    const int half_steps = 2 / blur.phases;
    const int reach = blur.horizontal_reach / half_steps;
    float sum = 0;
    for (int from = max(centre - reach, 0); from <= min(centre + reach, places - 1); ++from)
        sum = fma(taps[abs(from - centre) * half_steps], blurred[y * places + from], sum);
    return sum;
}

/// One group per term, in turn: fixed-point sums per unit, then the separable blur. Each group has
/// its own part of `all_sums`, `all_blurred` and `all_squares`, where it sums the squares of its
/// weights per unit. A map's sums exceed local memory, so this is bound by the caches.
KERNEL void rebuild(MATRIX(postings), ulong terms, global const float* fixed_scales,
                    global const uint* winners, Blur blur, global const float* vertical,
                    global const float* horizontal, global int* all_sums, global float* all_blurred,
                    global float* all_squares, global ushort* weights) {
    const int units = blur.columns * blur.rows;
    const int me = place_in_group();
    global int* sums = all_sums + group_number() * units;
    global float* blurred = all_blurred + group_number() * units * blur.phases;
    global float* squares = all_squares + group_number() * units;
    for (ulong term = group_number(); term < terms; term += get_num_groups(0)) {
        const float scale = fixed_scales[term];
        const ulong first = postings_offsets[term];
        const ulong last = postings_offsets[term + 1];
        for (ulong at = first + me; at < last; at += GROUP_SIZE) {
            const uint unit = winners[column_at(postings_columns, first, at)];
            if (unit != NO_INDEX)
                atomic_add(&sums[unit], convert_int_rte(postings_values[at] * scale));
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
        for (int unit = me; unit < units; unit += GROUP_SIZE) {
            for (int phase = 0; phase < blur.phases; ++phase) {
                blurred[unit * blur.phases + phase] =
                    blur_down_column(blur, vertical, sums, unit, phase);
            }
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
        for (int unit = me; unit < units; unit += GROUP_SIZE) {
            const ushort weight =
                to_bfloat16(blur_along_row(blur, horizontal, blurred, unit) / scale);
            weights[place_of_weight(terms, term, unit)] = weight;
            squares[unit] += from_bfloat16(weight) * from_bfloat16(weight);
            sums[unit] = 0;
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

/// One item per unit: the inverse of its length.
KERNEL void find_scales(global const float* squares, ulong groups, ulong units,
                        global float* scales) {
    const ulong unit = item_number();
    if (unit >= units) return;
    float total = 0;
    for (ulong group = 0; group < groups; ++group) total += squares[group * units + unit];
    scales[unit] = total > 0 ? rsqrt(total) : 0.0f;
}

/// One item per term.
KERNEL void keep_weights(global const ushort* weights, ulong terms, ulong units,
                         global const float* scales, float threshold, global ulong* offsets,
                         global uint* columns, global float* values) {
    const ulong term = item_number();
    if (term >= terms) return;
    ulong place = columns ? offsets[term] : 0;
    for (uint unit = 0; unit < units; ++unit) {
        const float weight = from_bfloat16(weights[place_of_weight(terms, term, unit)]);
        if (!(fabs(weight) * scales[unit] >= threshold)) continue;
        if (columns) {
            columns[place] = unit;
            values[place] = weight;
        }
        ++place;
    }
    if (!columns) offsets[term + 1] = place;
}
