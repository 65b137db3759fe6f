// The rounds of gpu/common/decomposition.hpp.
#include "problem.cl"

/// Each task has `size` slots, and `chosen` lists those at work. For each of their slots,
/// `exchanged` holds first its row and then its line.
#define ROUND \
    PROBLEMS(all), global const uint *chosen, uint size, global uint *all_slots, \
        global uint *exchanged

/// As in gpu/common/decomposition.hpp.
typedef struct {
    double amount;
    uint line;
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
KERNEL void renew_buckets(ROUND, ulong count, global const uint* turns) {
    local Candidate risers[GROUP_SIZE];
    local Candidate fallers[GROUP_SIZE];
    // Teams past the end repeat the last task, and write nothing.
    const ulong place = min(team_number() / (size / 4), count - 1);
    const bool active = team_number() / (size / 4) < count;
    const uint bucket = team_number() % (size / 4);
    const Problem problem = all_list[chosen[place]];
    global uint* slots = all_slots + (ulong)chosen[place] * size + 4 * bucket;
    const uint fresh = turns[place] % 2 * 2;
    const uint period = problem.nu ? size / 8 : size / 4;
    const int unwanted_sign = !problem.nu ? 0 : bucket % 2 == 0 ? -1 : 1;

    Candidate rising = {-INFINITY, NO_INDEX};
    Candidate falling = rising;
    for (ulong i = (problem.nu ? bucket / 2 : bucket) + lane_number() * period;
         active && i < problem.size; i += TEAM_SIZE * period) {
        const int y = all_signs[problem.first_variable + i];
        const double value = all_values[problem.first_value + i];
        const double bound = bound_of(&problem, all_signs, all_weights, (uint)i);
        const Candidate up = {all_slopes[problem.first_value + i], (uint)i};
        const Candidate down = {-up.key, (uint)i};
        if (y == unwanted_sign || i == slots[2 - fresh] || i == slots[3 - fresh]) continue;
        if (can_rise(value, bound)) rising = better_of(rising, up);
        if (can_fall(value, bound)) falling = better_of(falling, down);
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
        exchanged[place * size + 4 * bucket + k] =
            slots[k] == NO_INDEX ? NO_INDEX : row_of(&problem, all_rows, slots[k]);
    }
}

/// One item per slot and HELD entries of its row of the working set's kernel matrix. The first of
/// a slot also copies its variable.
KERNEL void gather(ROUND, ulong count, PROBLEMS(part)) {
    const ulong place = item_number() * HELD / size;
    const uint first = item_number() * HELD % size;
    if (place >= count * size) return;
    const ulong task = chosen[place / size];
    const Problem problem = all_list[task];
    const ulong slot = task * size + place % size;
    const bool empty = all_slots[slot] == NO_INDEX;
    global const float* line = all_table + (empty ? 0 : exchanged[place]) * all_stride;
    float values[HELD];
#pragma unroll
    for (uint k = 0; k < HELD; ++k) {
        const uint other = all_slots[task * size + first + k];
        values[k] = 0;
        if (!empty && other != NO_INDEX) values[k] = line[row_of(&problem, all_rows, other)];
    }
    apply_function(problem.function, values);
#pragma unroll
    for (uint k = 0; k < HELD; ++k) part_table[slot * size + first + k] = values[k];
    if (first != 0) return;
    const uint i = empty ? 0 : all_slots[slot];
    part_signs[slot] = empty ? 0 : all_signs[problem.first_variable + i];
    if (part_weights) part_weights[slot] = all_weights[problem.first_variable + i];
    part_values[slot] = all_values[problem.first_value + i];
    part_slopes[slot] = all_slopes[problem.first_value + i];
}

/// One group per task, a run of slots per item: writes the variables back, and lists in order those
/// that moved.
KERNEL void commit(ROUND, global const double* part_values, global Move* moves,
                   global uint* move_counts) {
    local uint counts[GROUP_SIZE];
    const ulong task = chosen[group_number()];
    global double* values = all_values + all_list[task].first_value;
    global const uint* lines = exchanged + group_number() * size;
    const uint me = place_in_group();
    const ulong first = task * size + me * size / GROUP_SIZE;
    const ulong last = task * size + (me + 1) * size / GROUP_SIZE;
    uint count = 0;
    for (ulong slot = first; slot < last; ++slot) {
        if (all_slots[slot] != NO_INDEX && part_values[slot] != values[all_slots[slot]]) ++count;
    }
    counts[me] = count;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint place = 0;
    for (uint other = 0; other < me; ++other) place += counts[other];
    for (ulong slot = first; slot < last; ++slot) {
        if (all_slots[slot] == NO_INDEX || part_values[slot] == values[all_slots[slot]]) continue;
        const Move move = {part_values[slot] - values[all_slots[slot]], lines[slot % size]};
        moves[task * size + place++] = move;
        values[all_slots[slot]] = part_values[slot];
    }
    if (me == GROUP_SIZE - 1) move_counts[task] = place;
}

/// v -= sum over the moves of amount * K(moved, .). One item per variable, of which no task has
/// more than `largest`. Bound by memory bandwidth: it reads one line of the table per move.
KERNEL void update_slopes(ROUND, ulong count, ulong largest, global const Move* all_moves,
                          global const uint* move_counts) {
    if (item_number() >= count * largest) return;
    const ulong task = chosen[item_number() / largest];
    const Problem problem = all_list[task];
    const uint i = item_number() % largest;
    if (i >= problem.size) return;
    global const float* column = all_table + row_of(&problem, all_rows, i);
    global const Move* moves = all_moves + task * size;
    const uint moved = move_counts[task];
    double sum = 0;
    for (uint first = 0; first < moved; first += HELD) {
        float values[HELD];
#pragma unroll
        for (uint k = 0; k < HELD; ++k)
            values[k] = column[moves[min(first + k, moved - 1)].line * all_stride];
        apply_function(problem.function, values);
#pragma unroll
        for (uint k = 0; k < HELD; ++k) {
            if (first + k < moved) sum = fma(moves[first + k].amount, (double)values[k], sum);
        }
    }
    all_slopes[problem.first_value + i] -= sum;
}
