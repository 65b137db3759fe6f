// The passes of gpu/common/linear_descent.hpp, which has the method. Blocks are row-major and `width`
// wide, a power of two that divides GROUP_SIZE. All is bound by memory bandwidth.
#include "common.cl"

/// The host's `ColumnControl`.
typedef struct {
    float cost;
    uint positive_class;
    float distance;
    float momentum;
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

/// One item per column and piece of a row, whose entries lie between two `cuts`.
KERNEL void multiply_pieces(global const ulong* cuts, ulong pieces, MATRIX(x),
                            global const float* restrict block, uint width,
                            global float* products) {
    const ulong piece = item_number() >> (31 - clz(width));
    if (piece >= pieces) return;
    global const float* column = block + place_in_group() % width;
    const ulong last = cuts[piece + 1];
    float sum = 0;
    for (ulong at = cuts[piece]; at < last; ++at)
        sum = fma(x_values[at], column[(ulong)x_columns[at] * width], sum);
    products[item_number()] = sum;
}

/// One item per column and row: the sum of its pieces.
KERNEL void add_pieces(global const ulong* first_pieces, ulong rows,
                       global const float* restrict products, uint width, global float* result) {
    const ulong row = item_number() >> (31 - clz(width));
    if (row >= rows) return;
    const ulong last = first_pieces[row + 1];
    float sum = 0;
    for (ulong piece = first_pieces[row]; piece < last; ++piece)
        sum += products[piece * width + place_in_group() % width];
    result[item_number()] = sum;
}

/// Writes y times the cost. Sums that, and the cost.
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

/// Takes the step, for which `work` holds X d, and leaves y a there. Sums the loss, and the hinge's
/// part of the gap.
KERNEL void move_rows(PASS, global const float* signed_costs, global float* anchors,
                      global float* slacks, global float* work) {
    const Control control = OWN_CONTROL;
    double4 sums = 0.0;
    FOR_EACH_CELL(at) {
        const float y = copysign(1.0f, signed_costs[at]);
        const float cost = fabs(signed_costs[at]);
        const float slack = fma(-control.distance * y, work[at], slacks[at]);
        if (anchors && control.reanchor) anchors[at] = multiplier(anchors, at, cost, slack);
        const float alpha = multiplier(anchors, at, cost, slack);
        const float loss = cost * fmax(slack, 0.0f) * (anchors ? 1.0f : slack);
        slacks[at] = slack;
        work[at] = y * alpha;
        sums.x += loss;
        if (anchors) sums.y += fma(-alpha, slack, loss);
    }
    partial[item_number()] = sums;
}

/// Sums the loss's first and second derivative along the line, at the control's distance.
KERNEL void probe_line(PASS, global const float* signed_costs, global const float* anchors,
                       global const float* slacks, global const float* work) {
    const Control control = OWN_CONTROL;
    double4 sums = 0.0;
    FOR_EACH_CELL(at) {
        const float cost = fabs(signed_costs[at]);
        const float change = copysign(1.0f, signed_costs[at]) * work[at];
        const float alpha =
            multiplier(anchors, at, cost, fma(-control.distance, change, slacks[at]));
        sums.x -= alpha * change;
        if (alpha > 0 && (!anchors || alpha < cost)) sums.y += 2 * cost * change * change;
    }
    partial[item_number()] = sums;
}

HELPER float preconditioned(float gradient, float cost, float square) {
    return gradient / (1 + 0.04f * cost * square);
}

/// Takes the step, and makes the gradient g from `pulls`, which is X' y a. Sums |w|^2, |g|^2, and
/// the preconditioned g times g and times the last gradient.
KERNEL void move_weights(PASS, global const float* squares, global const float* directions,
                         global const float* pulls, global float* weights,
                         global float* gradients) {
    const Control control = OWN_CONTROL;
    const uint shift = 31 - clz(width);
    double4 sums = 0.0;
    FOR_EACH_CELL(at) {
        const float weight = fma(control.distance, directions[at], weights[at]);
        const float gradient = weight - pulls[at];
        const float scaled = preconditioned(gradient, control.cost, squares[at >> shift]);
        sums += convert_double4((float4)(weight * weight, gradient * gradient, scaled * gradient,
                                         scaled * gradients[at]));
        weights[at] = weight;
        gradients[at] = gradient;
    }
    partial[item_number()] = sums;
}

/// Finds the next direction d. Sums w . d and |d|^2.
KERNEL void turn(PASS, global const float* squares, global const float* weights,
                 global const float* gradients, global float* directions) {
    const Control control = OWN_CONTROL;
    const uint shift = 31 - clz(width);
    double4 sums = 0.0;
    FOR_EACH_CELL(at) {
        const float direction = control.momentum * directions[at] -
                                preconditioned(gradients[at], control.cost, squares[at >> shift]);
        directions[at] = direction;
        sums.x += weights[at] * direction;
        sums.y += direction * direction;
    }
    partial[item_number()] = sums;
}

/// One item per feature, as a `RowWriter` of the first `count` columns. The last holds the biases,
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
