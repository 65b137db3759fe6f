// Rows of keys, as `SortedRows` has them. All is bound by memory bandwidth.
#include "common.cl"

/// How many of `count` ascending numbers are below `limit`.
HELPER ulong count_below(global const ulong* sorted, ulong count, ulong limit) {
    ulong low = 0;
    while (low < count) {
        const ulong middle = (low + count) / 2;
        if (sorted[middle] < limit) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

/// One item per entry: its key, and its row. With no `terms_values` all are 1, and with no
/// `column_of` each term is its own column.
KERNEL void make_keys(MATRIX(terms), ulong rows, ulong count, global const uint* column_of,
                      global ulong* keys, global uint* owners) {
    const ulong at = item_number();
    if (at >= count) return;
    const ulong column = column_of ? column_of[terms_columns[at]] : terms_columns[at];
    keys[at] = column << 32 | as_uint(terms_values ? terms_values[at] : 1.0f);
    owners[at] = (uint)count_below(terms_offsets + 1, rows, at + 1);
}

/// One item per key: merges each row's sorted runs of `run` keys in pairs. A key's new place is its
/// place in its own run plus the keys of the other that go before it.
KERNEL void merge_runs(global const ulong* offsets, global const uint* owners, ulong count,
                       ulong run, global const ulong* keys, global ulong* merged) {
    const ulong at = item_number();
    if (at >= count) return;
    const ulong first = offsets[owners[at]];
    const ulong size = offsets[owners[at] + 1] - first;
    const ulong own = (at - first) & ~(run - 1);
    const ulong other = min(own ^ run, size);
    // Of equal keys, those of the first run go first.
    const ulong before =
        count_below(keys + first + other, min(run, size - other), keys[at] + (other < own ? 1 : 0));
    merged[at - (own & run) + before] = keys[at];
}

/// One item per row: sums each run of a column.
KERNEL void sum_runs(global const ulong* key_offsets, global const ulong* keys, ulong rows,
                     ulong first_row, global ulong* offsets, global uint* columns,
                     global float* values) {
    const ulong row = item_number();
    if (row >= rows) return;
    const ulong last = key_offsets[row + 1];
    ulong place = columns ? offsets[first_row + row] : 0;
    for (ulong at = key_offsets[row]; at < last && keys[at] >> 32 != NO_INDEX; ++place) {
        const uint column = (uint)(keys[at] >> 32);
        double sum = 0;
        for (; at < last && keys[at] >> 32 == column; ++at) sum += as_float((uint)keys[at]);
        if (columns) {
            columns[place] = column;
            values[place] = (float)sum;
        }
    }
    if (!columns) offsets[first_row + row + 1] = place;
}

/// One item per entry.
KERNEL void count_documents(global const uint* terms, ulong count, global uint* frequencies) {
    if (item_number() < count) atomic_inc(&frequencies[terms[item_number()]]);
}

/// As `Norm`.
enum { NORM_NONE, NORM_L1, NORM_L2 };

/// One item per row, whose length is summed in the order of its terms, as on the CPU. Division and
/// roots are in double precision, where OpenCL rounds them correctly.
KERNEL void weigh_rows(MATRIX(counts), ulong rows, uint sublinear, global const float* idf,
                       uint norm, global float* weights) {
    const ulong row = item_number();
    if (row >= rows) return;
    const ulong first = counts_offsets[row];
    const ulong last = counts_offsets[row + 1];
    double total = 0;
    for (ulong at = first; at < last; ++at) {
        float weight = counts_values[at];
        if (sublinear && weight != 1) weight = (float)(1 + log((double)weight));
        if (idf) weight *= idf[counts_columns[at]];
        weights[at] = weight;
        total += norm == NORM_L2 ? (double)weight * weight : (double)fabs(weight);
    }
    if (norm == NORM_NONE || total == 0) return;
    const double scale = 1 / (norm == NORM_L2 ? sqrt(total) : total);
    for (ulong at = first; at < last; ++at) weights[at] = (float)(weights[at] * scale);
}
