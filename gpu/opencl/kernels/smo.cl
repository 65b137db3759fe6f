// SMO in one work-group, in the terms of compute/ops/smo_step.hpp. A step is two elections and two
// lines of the table, one after another, so it is bound by latency. The device is filled by running
// many problems at once.
#include "problem.cl"

#define MOST_VARIABLES (GROUP_SIZE * HELD)
#define NUMBER_MASK ((ulong)MOST_VARIABLES - 1)
#define SIGN_BIT 0x8000000000000000UL
#define LEAST_CURVATURE 1e-12f
/// The items that count the votes of an election.
#define TELLERS 16

/// As `QpProgress`.
typedef struct {
    ulong iterations;
    double first_gap;
    double last_gap;
} Progress;

/// The largest x and the largest y of the group, for every item. `ballots` is free again after the
/// second barrier, and `tallies` is not written before the next call's first.
HELPER ulong2 elect(ulong2 votes, local ulong2* ballots, local ulong2* tallies) {
    const uint me = place_in_group();
    ballots[me] = votes;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < TELLERS) {
        ulong2 tally = 0UL;
#pragma unroll 4
        for (uint k = 0; k < GROUP_SIZE; k += TELLERS) tally = max(tally, ballots[me + k]);
        tallies[me] = tally;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ulong2 winners = 0UL;
#pragma unroll 4
    for (uint k = 0; k < TELLERS; ++k) winners = max(winners, tallies[k]);
    return winners;
}

/// Slopes are compared without their last 11 bits, which leaves a vote room for a number.
HELPER double shortened(double slope) {
    return as_double(as_ulong(slope) & ~NUMBER_MASK);
}

/// Votes are ordered as their slopes, with ties to the lowest number. 0 is no vote.
HELPER ulong vote_for(uint number, double slope) {
    const ulong bits = as_ulong(slope);
    return (((bits & SIGN_BIT) != 0 ? ~bits : bits | SIGN_BIT) | NUMBER_MASK) ^ number;
}

HELPER double slope_in(ulong vote) {
    return shortened(as_double((vote & SIGN_BIT) != 0 ? vote ^ SIGN_BIT : ~vote));
}

HELPER uint number_in(ulong vote) {
    return (uint)(~vote & NUMBER_MASK);
}

/// The variables that one item holds: its `k`th is number k * GROUP_SIZE + its place.
typedef struct {
    double slopes[HELD];
    float diagonal[HELD];
    uint columns[HELD];
    // One bit each.
    uint positive;
    uint can_rise;
    uint can_fall;
} Share;

HELPER uint number_of(int k) {
    return k * GROUP_SIZE + place_in_group();
}

HELPER void note_freedom(Share* share, uint k, double value, double bound) {
    const uint bit = 1u << k;
    share->can_rise = (share->can_rise & ~bit) | (can_rise(value, bound) ? bit : 0);
    share->can_fall = (share->can_fall & ~bit) | (can_fall(value, bound) ? bit : 0);
}

/// The kernel values of a line of the table, at this item's variables.
HELPER void load_line(const Share* share, KernelFunction function, global const float* line,
                      float* values) {
#pragma unroll
    for (int k = 0; k < HELD; ++k) values[k] = line[share->columns[k]];
    apply_function(function, values);
}

/// Among `allowed`: the highest slope that can rise, and the lowest that can fall, negated.
HELPER ulong2 vote_on_slopes(const Share* share, uint allowed) {
    ulong rising = 0;
    ulong falling = 0;
#pragma unroll
    for (int k = 0; k < HELD; ++k) {
        if (((share->can_rise & allowed) >> k & 1) != 0)
            rising = max(rising, vote_for(number_of(k), share->slopes[k]));
        if (((share->can_fall & allowed) >> k & 1) != 0)
            falling = max(falling, vote_for(number_of(k), -share->slopes[k]));
    }
    return (ulong2)(rising, falling);
}

/// The variable that gains most by falling while the one with `top_slope` rises. The upper half of
/// the vote is the gain with the number, and the lower half the unbounded step.
HELPER ulong vote_on_gains(const Share* share, uint allowed, double top_slope, float top_diagonal,
                           const float* top_line) {
    ulong vote = 0;
#pragma unroll
    for (int k = 0; k < HELD; ++k) {
        const float difference = (float)(top_slope - shortened(share->slopes[k]));
        const float curvature = fma(-2.0f, top_line[k], top_diagonal + share->diagonal[k]);
        const float ideal = difference / fmax(curvature, LEAST_CURVATURE);
        const ulong gain = (as_uint(ideal * difference) | NUMBER_MASK) ^ number_of(k);
        if (((share->can_fall & allowed) >> k & 1) != 0 && ideal > 0)
            vote = max(vote, gain << 32 | as_uint(ideal));
    }
    return vote;
}

/// One group per problem in `chosen`. All items reach the same verdicts from the same elections, so
/// they pass the same barriers. A nu problem pairs variables of one sign: that with the larger gap.
KERNEL void solve(PROBLEMS(all), global const uint* chosen, global Progress* progress) {
    local double values[MOST_VARIABLES];
    local float diagonal[MOST_VARIABLES];
    local ulong2 ballots[GROUP_SIZE];
    local ulong2 tallies[TELLERS];
    const Problem problem = all_list[chosen[group_number()]];
    global const float* table = all_table + (all_rows ? 0 : problem.first_value * all_stride);
    global const char* signs = all_signs + problem.first_variable;
    const uint me = place_in_group();

    // Past the end are copies of the last variable that cannot move.
    Share share;
    share.positive = share.can_rise = share.can_fall = 0;
#pragma unroll
    for (int k = 0; k < HELD; ++k) {
        const uint i = min(number_of(k), problem.size - 1);
        const int y = number_of(k) < problem.size ? signs[i] : 0;
        const double value = y != 0 ? all_values[problem.first_value + i] : 0.0;
        values[number_of(k)] = value;
        share.slopes[k] = all_slopes[problem.first_value + i];
        share.columns[k] = row_of(&problem, all_rows, i);
        share.diagonal[k] = table[share.columns[k] * (all_stride + 1)];
        share.positive |= (y > 0 ? 1u : 0u) << k;
        note_freedom(&share, k, value,
                     y != 0 ? bound_of(&problem, all_signs, all_weights, i) : 0.0);
    }
    apply_function(problem.function, share.diagonal);
#pragma unroll
    for (int k = 0; k < HELD; ++k) diagonal[number_of(k)] = share.diagonal[k];

    Progress reached = {0, 0, 0};
    for (;; ++reached.iterations) {
        double gap = 0;
        ulong top = 0;
        uint allowed = 0;
#pragma unroll 1
        for (uint side = 0; side <= problem.nu; ++side) {
            const uint members = !problem.nu ? ~0u : side == 0 ? share.positive : ~share.positive;
            const ulong2 ends = elect(vote_on_slopes(&share, members), ballots, tallies);
            if (ends.x != 0 && ends.y != 0 && slope_in(ends.x) + slope_in(ends.y) > gap) {
                gap = slope_in(ends.x) + slope_in(ends.y);
                top = ends.x;
                allowed = members;
            }
        }
        if (reached.iterations == 0) reached.first_gap = gap;
        reached.last_gap = gap;
        if (top == 0 || gap < fmax(problem.tolerance, problem.gain * (float)reached.first_gap) ||
            reached.iterations >= problem.max_iterations)
            break;

        const uint i = number_in(top);
        float rising_line[HELD];
        load_line(&share, problem.function, table + row_of(&problem, all_rows, i) * all_stride,
                  rising_line);
        const ulong offer = vote_on_gains(&share, allowed, slope_in(top), diagonal[i], rising_line);
        const ulong partner = elect((ulong2)(offer, 0UL), ballots, tallies).x;
        if (partner == 0) break;

        const uint j = number_in(partner >> 32);
        float falling_line[HELD];
        load_line(&share, problem.function, table + row_of(&problem, all_rows, j) * all_stride,
                  falling_line);
        const double rising_bound = bound_of(&problem, all_signs, all_weights, i);
        const double falling_bound = bound_of(&problem, all_signs, all_weights, j);
        const double upper = fmax(rising_bound, 0.0);
        const double lower = fmin(falling_bound, 0.0);
        const double headroom = upper - values[i];
        const double footroom = values[j] - lower;
        const double moved = fmin((double)as_float((uint)partner), fmin(headroom, footroom));
#pragma unroll
        for (int k = 0; k < HELD; ++k)
            share.slopes[k] = fma(moved, (double)falling_line[k] - rising_line[k], share.slopes[k]);
        // Every item has now read the two values, and their holders may change them.
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i % GROUP_SIZE == me) {
            values[i] = moved == headroom ? upper : values[i] + moved;
            note_freedom(&share, i / GROUP_SIZE, values[i], rising_bound);
        }
        if (j % GROUP_SIZE == me) {
            values[j] = moved == footroom ? lower : values[j] - moved;
            note_freedom(&share, j / GROUP_SIZE, values[j], falling_bound);
        }
        // No data needs this one: see the rule on loops in common.cl.
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    // The last slope, which many items read at the start, is about to be written.
    barrier(CLK_GLOBAL_MEM_FENCE);
    ulong overflowed = 0;
#pragma unroll
    for (int k = 0; k < HELD; ++k) {
        if (number_of(k) >= problem.size || signs[number_of(k)] == 0) continue;
        all_values[problem.first_value + number_of(k)] = values[number_of(k)];
        all_slopes[problem.first_value + number_of(k)] = share.slopes[k];
        if (!isfinite(share.slopes[k]) || !isfinite(share.diagonal[k])) overflowed = 1;
    }
    if (elect((ulong2)(overflowed, 0UL), ballots, tallies).x != 0) reached.last_gap = INFINITY;
    if (me == 0) progress[chosen[group_number()]] = reached;
}

/// One group per problem.
KERNEL void multiply_by_signs(PROBLEMS(all), uint starting) {
    const Problem problem = all_list[group_number()];
    for (uint i = place_in_group(); i < problem.size; i += GROUP_SIZE) {
        const int y = all_signs[problem.first_variable + i];
        const ulong at = problem.first_value + i;
        all_values[at] = all_values[at] == 0 ? 0.0 : y * all_values[at];
        all_slopes[at] = -y * (starting && !problem.has_gradient ? -1.0 : all_slopes[at]);
    }
}
