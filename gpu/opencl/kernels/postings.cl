// Lines of a kernel table through an inverted index. Values are as `root_scaled` has them, so
// cosines are summed in fixed point, and come out the same in any order.
#include "common.cl"

/// As in compute/ops/arithmetic.hpp. OpenCL rounds a quotient correctly in double precision only.
HELPER float root_scaled(float value, float length) {
    return length > 0 ? (float)((double)value / length) * 0x1p15f : 0.0f;
}

/// One item per row.
KERNEL void find_lengths(MATRIX(rows), ulong count, global float* lengths) {
    const ulong row = item_number();
    if (row >= count) return;
    double square = 0;
    for (ulong at = rows_offsets[row]; at < rows_offsets[row + 1]; ++at)
        square += (double)rows_values[at] * rows_values[at];
    lengths[row] = (float)sqrt(square);
}

/// One item per posting.
KERNEL void scale_postings(global const uint* columns, global const float* lengths, ulong count,
                           global float* values) {
    const ulong at = item_number();
    if (at < count) values[at] = root_scaled(values[at], lengths[columns[at]]);
}

/// One group per row and band of columns. Each item looks up one term of the row. Then the whole
/// group walks a long list of postings, and one team a short one. Bound by local atomics on long
/// documents, and by writing the line on short ones.
KERNEL void measure(global const uint* chosen, global const uint* lines, MATRIX(rows),
                    global const float* row_lengths, MATRIX(postings),
                    global const float* column_lengths, uint distances, uint width,
                    global float* table, ulong stride) {
    local int cosines[BAND_COLUMNS];
    local ulong starts[GROUP_SIZE];
    local uint sizes[GROUP_SIZE];
    local float factors[GROUP_SIZE];
    const uint me = place_in_group();
    const uint bands = (width + BAND_COLUMNS - 1) / BAND_COLUMNS;
    const uint place = (uint)group_number() / bands;
    const uint row = chosen[place];
    const float own = row_lengths[row];
    const uint left = (uint)group_number() % bands * BAND_COLUMNS;
    const uint columns = min(width - left, (uint)BAND_COLUMNS);
    for (uint c = me; c < columns; c += GROUP_SIZE) cosines[c] = 0;

    const ulong last = rows_offsets[row + 1];
    for (ulong first = rows_offsets[row]; first < last; first += GROUP_SIZE) {
        const uint terms = (uint)min(last - first, (ulong)GROUP_SIZE);
        if (me < terms) {
            const uint term = rows_columns[first + me];
            const ulong end = postings_offsets[term + 1];
            const ulong start = first_reaching(postings_columns, postings_offsets[term], end, left);
            starts[me] = start;
            sizes[me] =
                (uint)(first_reaching(postings_columns, start, end, left + columns) - start);
            factors[me] = root_scaled(rows_values[first + me], own);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < terms; ++k) {
            const uint size = sizes[k];
            const uint walkers = size > GROUP_SIZE ? GROUP_SIZE : TEAM_SIZE;
            if (walkers == TEAM_SIZE && k % (GROUP_SIZE / TEAM_SIZE) != me / TEAM_SIZE) continue;
            const ulong start = starts[k];
            const float factor = factors[k];
            for (uint i = me & (walkers - 1); i < size; i += walkers) {
                atomic_add(&cosines[postings_columns[start + i] - left],
                           convert_int_rte(factor * postings_values[start + i]));
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    global float* line = table + lines[place] * stride + left;
    for (uint c = me; c < columns; c += GROUP_SIZE) {
        const float other = column_lengths[left + c];
        const float scale = own * other * (1 / FIXED_ONE);
        const float cosine = (float)cosines[c];
        // |x - y|^2 = (|x| - |y|)^2 + 2 |x| |y| (1 - cos)
        line[c] = distances
                      ? (own - other) * (own - other) + 2 * scale * fmax(FIXED_ONE - cosine, 0.0f)
                      : scale * cosine;
    }
}
