// Lines of a kernel table that need no index: measured on dense copies, or given.
#include "common.cl"

/// One team per row: writes it into an array of zeros.
KERNEL void densify(MATRIX(rows), ulong count, ulong row_step, ulong column_step,
                    global float* dense) {
    const ulong row = team_number();
    if (row >= count) return;
    const ulong first = rows_offsets[row];
    for (ulong at = first + lane_number(); at < rows_offsets[row + 1]; at += TEAM_SIZE)
        dense[row * row_step + column_at(rows_columns, first, at) * column_step] = rows_values[at];
}

/// One item per column and HELD rows. `rows` is rows x features, and `columns` features x width.
/// Bound by the first cache, from which a group reads the same rows.
KERNEL void measure(global const uint* chosen, global const uint* lines, ulong count,
                    global const float* restrict rows, global const float* restrict columns,
                    ulong features, uint distances, uint width, global float* table, ulong stride) {
    const ulong first = item_number() / width * HELD;
    const ulong column = item_number() % width;
    if (first >= count) return;
    ulong starts[HELD];
    float sums[HELD];
#pragma unroll
    for (uint k = 0; k < HELD; ++k) {
        starts[k] = chosen[min(first + k, count - 1)] * features;
        sums[k] = 0;
    }
    for (ulong feature = 0; feature < features; ++feature) {
        const float value = columns[feature * width + column];
#pragma unroll
        for (uint k = 0; k < HELD; ++k) {
            const float other = rows[starts[k] + feature];
            sums[k] =
                distances ? fma(value - other, value - other, sums[k]) : fma(value, other, sums[k]);
        }
    }
#pragma unroll
    for (uint k = 0; k < HELD; ++k) {
        if (first + k < count) table[lines[first + k] * stride + column] = sums[k];
    }
}

/// One item per entry of the lines.
KERNEL void copy_rows(global const uint* chosen, global const uint* lines, ulong count,
                      MATRIX(rows), uint width, global float* table, ulong stride) {
    const ulong place = item_number() / width;
    const uint column = item_number() % width;
    if (place >= count) return;
    const ulong first = rows_offsets[chosen[place]];
    const ulong last = rows_offsets[chosen[place] + 1];
    const ulong at =
        rows_columns ? first_reaching(rows_columns, first, last, column) : first + column;
    table[lines[place] * stride + column] =
        at < last && column_at(rows_columns, first, at) == column ? rows_values[at] : 0.0f;
}
