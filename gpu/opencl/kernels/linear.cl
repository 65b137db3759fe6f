// The launches of gpu/common/linear.hpp, which says what each does, for sparse rows. Blocks are
// row-major and `width` wide, a power of two that divides GROUP_SIZE. All is bound by memory.
#include "common.cl"

/// The host's `ColumnControl`.
typedef struct {
    float cost;
    uint positive_class;
    float distance;
    float momentum;
    float bias;
    uint reanchor;
} Control;

/// A pass over a block gives each item some cells of one column, and a place in `partial` for up
/// to four sums over them.
#define PASS ulong cells, uint width, global const Control *controls, global double4 *partial
#define FOR_EACH_CELL(at) for (ulong at = item_number(); at < cells; at += get_global_size(0))
#define OWN_CONTROL controls[place_in_group() % width]

/// One group per column.
KERNEL void sum_columns(global const double4* partial, ulong count, uint width,
                        global double4* totals) {
    local double4 sums[GROUP_SIZE];
    const uint me = place_in_group();
    double4 sum = 0.0;
    for (ulong at = me * width + group_number(); at < count; at += GROUP_SIZE * width)
        sum += partial[at];
    sums[me] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint left = GROUP_SIZE / 2; left > 0; left /= 2) {
        if (me < left) sums[me] += sums[me + left];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0) totals[group_number()] = sums[0];
}

/// One item per column and further piece of a long row, and then per column and row.
KERNEL void multiply_pieces(MATRIX(x), ulong rows, global const ulong2* pieces, ulong piece_count,
                            ulong piece_entries, global const float* restrict block, uint width,
                            global float* result, global float* partial) {
    const ulong piece = item_number() >> (31 - clz(width));
    const ulong row = piece - piece_count;
    if (piece >= piece_count + rows) return;
    const bool further = piece < piece_count;
    const ulong first = further ? pieces[piece].x : x_offsets[row];
    const ulong last = further ? pieces[piece].y : min(x_offsets[row + 1], first + piece_entries);
    const uint column = place_in_group() % width;
    float sum = 0;
    for (ulong at = first; at < last; ++at)
        sum = fma(x_values[at], block[(ulong)x_columns[at] * width + column], sum);
    (further ? partial + piece * width : result + row * width)[column] = sum;
}

/// One item per column and long row, which is its number, its first piece and its last.
KERNEL void add_pieces(global const uint* long_rows, ulong count,
                       global const float* restrict partial, uint width, global float* result) {
    if (item_number() >= count * width) return;
    const uint3 row = vload3(item_number() / width, long_rows);
    const uint column = place_in_group() % width;
    float sum = 0;
    for (ulong piece = row.y; piece < row.z; ++piece) sum += partial[piece * width + column];
    result[(ulong)row.x * width + column] += sum;
}

/// One item per feature.
KERNEL void weighted_squares(MATRIX(postings), ulong features, global const float* restrict weights,
                             global float* squares) {
    const ulong feature = item_number();
    if (feature >= features) return;
    float sum = 0;
    for (ulong at = postings_offsets[feature]; at < postings_offsets[feature + 1]; ++at)
        sum += weights[postings_columns[at]] * postings_values[at] * postings_values[at];
    squares[feature] = sum;
}

KERNEL void sign_costs(PASS, MATRIX(classes), global const float* row_weights,
                       global float* signed_costs) {
    const Control control = OWN_CONTROL;
    double4 sums = 0.0;
    FOR_EACH_CELL(at) {
        const ulong row = at / width;
        const ulong last = classes_offsets[row + 1];
        const ulong found =
            first_reaching(classes_columns, classes_offsets[row], last, control.positive_class);
        const bool positive = found < last && classes_columns[found] == control.positive_class;
        const float cost = control.cost * row_weights[row];
        signed_costs[at] = positive ? cost : -cost;
        sums.x += signed_costs[at];
        sums.y += cost;
    }
    partial[item_number()] = sums;
}

/// With no `anchors` the loss is the squared hinge.
HELPER float multiplier(global const float* anchors, ulong at, float cost, float slack) {
    return anchors ? clamp(fma(2 * cost, slack, anchors[at]), 0.0f, cost)
                   : fmax(2 * cost * slack, 0.0f);
}

KERNEL void move_rows(PASS, global const float* signed_costs, global float* anchors,
                      global float* slacks, global float* work) {
    const Control control = OWN_CONTROL;
    double4 sums = 0.0;
    FOR_EACH_CELL(at) {
        const float y = copysign(1.0f, signed_costs[at]);
        const float cost = fabs(signed_costs[at]);
        const float slack = fma(-control.distance * y, work[at] + control.bias, slacks[at]);
        if (anchors && control.reanchor) anchors[at] = multiplier(anchors, at, cost, slack);
        const float alpha = multiplier(anchors, at, cost, slack);
        const float loss = cost * fmax(slack, 0.0f) * (anchors ? 1.0f : slack);
        slacks[at] = slack;
        work[at] = y * alpha;
        sums.x += loss;
        if (anchors) sums.y += fma(-alpha, slack, loss);
        sums.z += y * alpha;
    }
    partial[item_number()] = sums;
}

KERNEL void probe_line(PASS, global const float* signed_costs, global const float* anchors,
                       global const float* slacks, global const float* work) {
    const Control control = OWN_CONTROL;
    double4 sums = 0.0;
    FOR_EACH_CELL(at) {
        const float cost = fabs(signed_costs[at]);
        const float change = copysign(1.0f, signed_costs[at]) * (work[at] + control.bias);
        const float alpha =
            multiplier(anchors, at, cost, fma(-control.distance, change, slacks[at]));
        sums.x -= alpha * change;
        if (alpha > 0 && (!anchors || alpha < cost)) sums.y += 2 * cost * change * change;
    }
    partial[item_number()] = sums;
}

KERNEL void move_weights(PASS, global const float* squares, global const float* directions,
                         global const float* pulls, global float* weights,
                         global float* scaled) {
    const Control control = OWN_CONTROL;
    const uint shift = 31 - clz(width);
    double4 sums = 0.0;
    FOR_EACH_CELL(at) {
        const float weight = fma(control.distance, directions[at], weights[at]);
        const float gradient = weight - pulls[at];
        const float next = gradient / (1 + 0.04f * control.cost * squares[at >> shift]);
        sums += convert_double4((float4)(weight * weight, gradient * gradient, gradient * next,
                                         gradient * scaled[at]));
        weights[at] = weight;
        scaled[at] = next;
    }
    partial[item_number()] = sums;
}

KERNEL void turn(PASS, global const float* weights, global const float* scaled,
                 global float* directions) {
    const Control control = OWN_CONTROL;
    double4 sums = 0.0;
    FOR_EACH_CELL(at) {
        const float direction = control.momentum * directions[at] - scaled[at];
        directions[at] = direction;
        sums.x += weights[at] * direction;
        sums.y += direction * direction;
    }
    partial[item_number()] = sums;
}

/// One item per feature, for `collect_rows`: the first `count` columns. The last holds the biases,
/// which are all kept.
KERNEL void keep_weights(global const float* weights, ulong features, uint width, ulong count,
                         float negligible, global ulong* offsets, global uint* columns,
                         global float* values) {
    const ulong feature = item_number();
    if (feature >= features) return;
    ulong place = columns ? offsets[feature] : 0;
    for (uint column = 0; column < count; ++column) {
        const float weight = weights[feature * width + column];
        if (fabs(weight) <= (feature + 1 == features ? 0.0f : negligible)) continue;
        if (columns) {
            columns[place] = column;
            values[place] = weight;
        }
        ++place;
    }
    if (!columns) offsets[feature + 1] = place;
}
