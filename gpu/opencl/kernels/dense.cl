// The pieces of Cholesky's method, in double precision.
#include "common.cl"
#include "view.cl"

#define DEPTH 16
/// The items along each side of a tile, and the rows and columns that each has of it.
#define SIDE 16
#define OWN (TILE / SIDE)
/// An entry of a lower triangle that is stored row after row.
#define PACKED(row, column) ((row) * ((row) + 1) / 2 + (column))

/// The group copies TILE rows by DEPTH columns, along whichever way they lie in memory.
HELPER void stage(VIEW(from), ulong top, ulong left, local double to[DEPTH][TILE + 1]) {
    const bool by_rows = from.column_step == 1 || from.column_step == -1;
    for (uint at = place_in_group(); at < TILE * DEPTH; at += GROUP_SIZE) {
        const uint row = by_rows ? at / DEPTH : at % TILE;
        const uint column = by_rows ? at % DEPTH : at / TILE;
        const bool inside = top + row < from.rows && left + column < from.columns;
        to[column][row] = inside ? AT(from, top + row, left + column) : 0.0;
    }
}

/// c += factor * a b'. One group per tile of c, four by four entries an item. Bound by local
/// memory.
KERNEL void multiply_tiles(double factor, VIEW(a), VIEW(b), VIEW(c), uint lower) {
    local double of_a[DEPTH][TILE + 1];
    local double of_b[DEPTH][TILE + 1];
    const ulong across = (c.columns + TILE - 1) / TILE;
    const ulong top = group_number() / across * TILE;
    const ulong left = group_number() % across * TILE;
    const ulong depth = lower && left > top ? 0 : a.columns;
    const uint y = place_in_group() / SIDE;
    const uint x = place_in_group() % SIDE;
    double sums[OWN * OWN] = {0};
    for (ulong first = 0; first < depth; first += DEPTH) {
        stage(a_data, a, top, first, of_a);
        stage(b_data, b, left, first, of_b);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < DEPTH; ++k) {
#pragma unroll
            for (uint at = 0; at < OWN * OWN; ++at)
                sums[at] =
                    fma(of_a[k][y + at / OWN * SIDE], of_b[k][x + at % OWN * SIDE], sums[at]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (uint at = 0; at < OWN * OWN; ++at) {
        const ulong row = top + y + at / OWN * SIDE;
        const ulong column = left + x + at % OWN * SIDE;
        if (depth > 0 && row < c.rows && column < c.columns)
            AT(c, row, column) += factor * sums[at];
    }
}

/// The group's dot product of two rows. Only its first item gets the whole.
HELPER double row_product(VIEW(a), ulong of_a, VIEW(b), ulong of_b, local double* partial) {
    const uint me = place_in_group();
    double sum = 0;
    for (ulong k = me; k < a.columns; k += GROUP_SIZE)
        sum = fma(AT(a, of_a, k), AT(b, of_b, k), sum);
    partial[me] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint count = GROUP_SIZE / 2; count > 0; count /= 2) {
        if (me < count) partial[me] += partial[me + count];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return partial[me];
}

/// The same for a side too thin to fill tiles. One group per entry of c. Bound by memory.
KERNEL void multiply_rows(double factor, VIEW(a), VIEW(b), VIEW(c)) {
    local double partial[GROUP_SIZE];
    const ulong row = group_number() % c.rows;
    const ulong column = group_number() / c.rows;
    const double sum = row_product(a_data, a, row, b_data, b, column, partial);
    if (place_in_group() == 0) AT(c, row, column) += factor * sum;
}

/// One group per row.
KERNEL void row_squares(VIEW(a), global double* squares) {
    local double partial[GROUP_SIZE];
    const double sum = row_product(a_data, a, group_number(), a_data, a, group_number(), partial);
    if (place_in_group() == 0) squares[group_number()] = sum;
}

/// One team per row from `first` on: writes it, times the root of its weight, into zeros.
KERNEL void scatter_rows(MATRIX(x), ulong first, global const double* weights, VIEW(to)) {
    if (team_number() >= to.rows) return;
    const ulong row = first + team_number();
    for (ulong at = x_offsets[row] + lane_number(); at < x_offsets[row + 1]; at += TEAM_SIZE)
        AT(to, team_number(), x_columns[at]) = sqrt(weights[row]) * x_values[at];
}

/// One item per entry.
KERNEL void change_diagonal(VIEW(a), double factor, global const double* values, ulong count) {
    const ulong i = item_number();
    if (i < count) AT(a, i, i) = AT(a, i, i) * factor + values[i];
}

/// The group copies the lower triangle of up to a tile.
HELPER void pack_triangle(VIEW(a), local double* packed) {
    const uint column = place_in_group() % TILE;
    for (uint row = place_in_group() / TILE; row < a.rows; row += GROUP_SIZE / TILE) {
        if (column <= row) packed[PACKED(row, column)] = AT(a, row, column);
    }
}

/// One group, one item per row, column by column. Bound by latency.
KERNEL void factor_tile(VIEW(a)) {
    local double l[PACKED(TILE, 0)];
    const uint i = place_in_group();
    pack_triangle(a_data, a, l);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (uint j = 0; j < a.rows; ++j) {
        const bool active = i >= j && i < a.rows;
        double rest = active ? l[PACKED(i, j)] : 0.0;
        for (uint k = 0; active && k < j; ++k) rest -= l[PACKED(i, k)] * l[PACKED(j, k)];
        if (i == j) l[PACKED(j, j)] = sqrt(rest);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (active && i > j) l[PACKED(i, j)] = rest / l[PACKED(j, j)];
        if (active) AT(a, i, j) = l[PACKED(i, j)];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

/// x = x inverse(l'). One item per row of x. Bound by latency.
KERNEL void solve_tile(VIEW(l), VIEW(x)) {
    local double packed[PACKED(TILE, 0)];
    pack_triangle(l_data, l, packed);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item_number() >= x.rows) return;
    double solved[TILE];
    for (uint j = 0; j < l.rows; ++j) {
        double rest = AT(x, item_number(), j);
        for (uint k = 0; k < j; ++k) rest = fma(-solved[k], packed[PACKED(j, k)], rest);
        AT(x, item_number(), j) = solved[j] = rest / packed[PACKED(j, j)];
    }
}
