// A round of a large task: the whole device selects a working set, one group solves it, and the
// whole device updates the slopes. Each task has `size` slots, and `chosen` lists those at work.
#include "problem.cl"

/// As in gpu/opencl/smo.cpp.
typedef struct {
    double amount;
    ulong line;
} Move;

typedef struct {
    double key;
    uint number;
} Candidate;

/// Ties go to the lowest number.
HELPER Candidate better_of(Candidate one, Candidate other) {
    if (other.key > one.key || (other.key == one.key && other.number < one.number)) return other;
    return one;
}

/// One team per bucket, whose four slots are two pairs of (rising, falling), renewed in turn.
KERNEL void renew_buckets(global const Problem* problems, global const uint* chosen, ulong count,
                          global const uint* turns, VARIABLES(all), uint size,
                          global uint* all_slots, global uint* rows) {
    local Candidate risers[GROUP_SIZE];
    local Candidate fallers[GROUP_SIZE];
    // Teams past the end repeat the last task, and write nothing.
    const ulong place = min(team_number() / (size / 4), count - 1);
    const bool active = team_number() / (size / 4) < count;
    const uint bucket = team_number() % (size / 4);
    const Problem problem = problems[chosen[place]];
    global uint* slots = all_slots + (ulong)chosen[place] * size + 4 * bucket;
    const uint fresh = turns[place] % 2 * 2;
    const uint period = problem.nu ? size / 8 : size / 4;
    const int unwanted_sign = !problem.nu ? 0 : bucket % 2 == 0 ? -1 : 1;

    Candidate rising = {-INFINITY, NO_INDEX};
    Candidate falling = rising;
    for (ulong i = (problem.nu ? bucket / 2 : bucket) + lane_number() * period;
         active && i < problem.size; i += TEAM_SIZE * period) {
        const int y = all_signs[problem.first + i];
        const double value = all_values[problem.first + i];
        const Candidate up = {all_slopes[problem.first + i], (uint)i};
        const Candidate down = {-up.key, (uint)i};
        if (y == unwanted_sign || i == slots[2 - fresh] || i == slots[3 - fresh]) continue;
        if (value < upper_bound(&problem, y)) rising = better_of(rising, up);
        if (value > lower_bound(&problem, y)) falling = better_of(falling, down);
    }
    risers[place_in_group()] = rising;
    fallers[place_in_group()] = falling;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!active || lane_number() != 0) return;

    for (uint lane = 1; lane < TEAM_SIZE; ++lane) {
        rising = better_of(rising, risers[place_in_group() + lane]);
        falling = better_of(falling, fallers[place_in_group() + lane]);
    }
    slots[fresh] = rising.number;
    slots[fresh + 1] = falling.number == rising.number ? NO_INDEX : falling.number;
    for (uint k = 0; k < 4; ++k) {
        rows[place * size + 4 * bucket + k] =
            slots[k] == NO_INDEX ? NO_INDEX : all_columns[problem.first + slots[k]];
    }
}

/// One item per slot: copies its variable into the working set. An empty slot has the sign 0.
KERNEL void gather(global const Problem* problems, global const uint* chosen, ulong count,
                   VARIABLES(all), uint size, global const uint* slots, global const uint* lines,
                   VARIABLES(part), global uint* part_lines) {
    if (item_number() >= count * size) return;
    const ulong task = chosen[item_number() / size];
    const ulong slot = task * size + item_number() % size;
    const bool empty = slots[slot] == NO_INDEX;
    const ulong at = problems[task].first + (empty ? 0 : slots[slot]);
    part_lines[slot] = empty ? 0 : lines[item_number()];
    part_columns[slot] = all_columns[at];
    part_signs[slot] = empty ? 0 : all_signs[at];
    part_values[slot] = all_values[at];
    part_slopes[slot] = all_slopes[at];
}

/// One group per task, a run of slots per item: writes the variables back, and lists in order those
/// that moved.
KERNEL void commit(global const Problem* problems, global const uint* chosen, VARIABLES(all),
                   uint size, global const uint* slots, VARIABLES(part),
                   global const uint* part_lines, global Move* moves, global uint* move_counts) {
    local uint counts[GROUP_SIZE];
    const ulong task = chosen[group_number()];
    global double* values = all_values + problems[task].first;
    const uint me = place_in_group();
    const ulong first = task * size + me * size / GROUP_SIZE;
    const ulong last = task * size + (me + 1) * size / GROUP_SIZE;
    uint count = 0;
    for (ulong slot = first; slot < last; ++slot) {
        if (slots[slot] != NO_INDEX && part_values[slot] != values[slots[slot]]) ++count;
    }
    counts[me] = count;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint place = 0;
    for (uint other = 0; other < me; ++other) place += counts[other];
    for (ulong slot = first; slot < last; ++slot) {
        if (slots[slot] == NO_INDEX || part_values[slot] == values[slots[slot]]) continue;
        const Move move = {part_values[slot] - values[slots[slot]], part_lines[slot]};
        moves[task * size + place++] = move;
        values[slots[slot]] = part_values[slot];
    }
    if (me == GROUP_SIZE - 1) move_counts[task] = place;
}

/// v -= sum over the moves of amount * K(moved, .). One item per variable, of which no task has
/// more than `largest`. Bound by memory bandwidth: it reads one line of the table per move.
KERNEL void update_slopes(global const Problem* problems, global const uint* chosen, ulong count,
                          ulong largest, VARIABLES(all), uint size, global const Move* all_moves,
                          global const uint* move_counts, global const float* restrict table,
                          ulong stride) {
    if (item_number() >= count * largest) return;
    const ulong task = chosen[item_number() / largest];
    const Problem problem = problems[task];
    if (item_number() % largest >= problem.size) return;
    const ulong at = problem.first + item_number() % largest;
    global const float* column = table + all_columns[at];
    global const Move* moves = all_moves + task * size;
    const uint moved = move_counts[task];
    double sum = 0;
    for (uint first = 0; first < moved; first += HELD) {
        float values[HELD];
#pragma unroll
        for (uint k = 0; k < HELD; ++k)
            values[k] = column[moves[min(first + k, moved - 1)].line * stride];
        apply_function(problem.function, values);
#pragma unroll
        for (uint k = 0; k < HELD; ++k) {
            if (first + k < moved) sum = fma(moves[first + k].amount, (double)values[k], sum);
        }
    }
    all_slopes[at] -= sum;
}
