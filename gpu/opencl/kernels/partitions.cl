// The sequential information bottleneck of compute/ops/map_ops.hpp. A kernel with a `STATE` gives
// one team to each document of the pass, in each of its partitions.
#include "common.cl"

/// As in compute/ops/arithmetic.hpp.
#define MASS_ONE 0x1p12f
#define INVERSE_E 0.36787944f

HELPER int fixed_share(float share, float scale) {
    return (int)(share * scale) + 1;
}

/// As in gpu/common/partitions.hpp.
typedef struct {
    ulong documents;
    ulong terms;
    ulong first;
    ulong spacing;
    ulong count;
    uint clusters;
    uint partitions;
    float prior;
    uint padding;
} Pass;

/// The arrays of `GpuPartitions`.
#define STATE                                                                                  \
    Pass pass, global const uint *chosen, MATRIX(shares), global const float *document_masses, \
        global const float *scales, global uint *members, global int *restrict all_sums,       \
        global long *masses, global uint *all_applicants

/// As in compute/ops/map_ops.hpp.
typedef struct {
    uint cluster;
    uint room;
} Wish;

/// A 64-bit sum from 32-bit atomics: whoever makes the low word overflow carries into the high one.
HELPER void add_wide(global long* sum, long change) {
    global uint* words = (global uint*)sum;
    const uint low = (uint)change;
    const uint before = atomic_add(&words[0], low);
    atomic_add(&words[1], (uint)((ulong)change >> 32) + (before + low < before ? 1 : 0));
}

/// The 1 of the sums that find each term's total share.
#define WIDE_ONE 0x1p32f

/// One item per document.
KERNEL void sum_shares(MATRIX(shares), ulong documents, global long* totals, global float* masses) {
    const ulong d = item_number();
    if (d >= documents) return;
    float mass = 0;
    for (ulong at = shares_offsets[d]; at < shares_offsets[d + 1]; ++at) {
        add_wide(&totals[shares_columns[at]], (long)ceil(shares_values[at] * WIDE_ONE));
        mass += shares_values[at];
    }
    masses[d] = mass;
}

/// One item per term.
KERNEL void scale_totals(global const long* totals, ulong terms, global float* scales) {
    const ulong t = item_number();
    if (t < terms) scales[t] = totals[t] > 0 ? FIXED_ONE * WIDE_ONE / (float)totals[t] : 1.0f;
}

/// Those of this team's slice and partition.
HELPER ulong first_applicants(Pass pass) {
    return (pass.first * pass.partitions + team_number() / pass.count) * pass.clusters;
}

/// Moves each document whose wish is granted, or with no `wishes` into its first cluster. One lane
/// per term.
KERNEL void move_documents(STATE, global const Wish* wishes, uint salt) {
    const bool active = team_number() < pass.count * pass.partitions;
    const ulong partition = active ? chosen[team_number() / pass.count] : 0;
    const uint d = (uint)(pass.first + team_number() % pass.count * pass.spacing);
    const uint own = active ? members[partition * pass.documents + d] : NO_INDEX;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (!active) return;
    uint from = NO_INDEX;
    uint to = shares_offsets[d] < shares_offsets[d + 1] ? own : NO_INDEX;
    if (wishes) {
        const Wish wish = wishes[team_number()];
        from = own;
        to = wish.cluster;
        // As `Wish::is_granted`.
        if (to == own ||
            scramble(salt ^ d) % all_applicants[first_applicants(pass) + to] >= wish.room)
            return;
    }
    if (lane_number() == 0) members[partition * pass.documents + d] = to;
    if (to == NO_INDEX) return;
    for (ulong at = shares_offsets[d] + lane_number(); at < shares_offsets[d + 1];
         at += TEAM_SIZE) {
        const uint term = shares_columns[at];
        global int* sums = all_sums + (partition * pass.terms + term) * pass.clusters;
        const int fixed = fixed_share(shares_values[at], scales[term]);
        if (from != NO_INDEX) atomic_sub(&sums[from], fixed);
        atomic_add(&sums[to], fixed);
    }
    if (lane_number() != 0) return;
    const long mass = (long)(document_masses[d] * MASS_ONE) + 1;
    if (from != NO_INDEX) add_wide(&masses[partition * pass.clusters + from], -mass);
    add_wide(&masses[partition * pass.clusters + to], mass);
}

/// Notes each document's wish, and counts the clusters' applicants. One lane per cluster. Bound by
/// the latency of the sums.
KERNEL void judge(STATE, global Wish* wishes, global const float* all_noise, uint salt) {
    local float gains[GROUP_SIZE];
    local uint choices[GROUP_SIZE];
    const bool active = team_number() < pass.count * pass.partitions;
    const uint partition = active ? chosen[team_number() / pass.count] : 0;
    const uint d = (uint)(pass.first + team_number() % pass.count * pass.spacing);
    const uint own = active ? members[partition * pass.documents + d] : NO_INDEX;
    const float mass = document_masses[d];
    // As `Noise::place`.
    global const float* noise = all_noise + scramble(scramble(salt + partition) + d) % NOISE_PLACES;

    float best_gain = -INFINITY;
    uint best = own;
    for (uint c = lane_number(); own != NO_INDEX && c < pass.clusters; c += TEAM_SIZE) {
        global const int* sums = all_sums + partition * pass.terms * pass.clusters + c;
        const float others = (float)masses[partition * pass.clusters + c] * (1 / MASS_ONE);
        const float size = log2(others + (c == own ? -mass : mass) / 2 + FLT_MIN);
        float gain = mass * (noise[c] - (1 - pass.prior) * size);
        for (ulong at = shares_offsets[d]; at < shares_offsets[d + 1]; ++at) {
            const uint term = shares_columns[at];
            const int fixed = fixed_share(shares_values[at], scales[term]);
            const int sum = sums[term * pass.clusters] - (c == own ? fixed : 0);
            gain =
                fma(shares_values[at], native_log2(fma((float)fixed, INVERSE_E, (float)sum)), gain);
        }
        if (gain > best_gain) {
            best_gain = gain;
            best = c;
        }
    }
    gains[place_in_group()] = best_gain;
    choices[place_in_group()] = best;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (!active || lane_number() != 0) return;

    for (uint at = place_in_group() + 1; at < place_in_group() + TEAM_SIZE; ++at) {
        if (gains[at] > best_gain || (gains[at] == best_gain && choices[at] < best)) {
            best_gain = gains[at];
            best = choices[at];
        }
    }
    wishes[team_number()].cluster = best;
    if (best == own) return;
    const float others = (float)masses[partition * pass.clusters + best] * (1 / MASS_ONE);
    wishes[team_number()].room = 1 + (uint)(others < 1e9f * mass ? others / mass : 1e9f);
    atomic_inc(&all_applicants[first_applicants(pass) + best]);
}

/// One item per term and cluster.
KERNEL void unscale(global const int* fixed, ulong first, global const float* scales, ulong count,
                    uint clusters, global float* sums) {
    const ulong at = item_number();
    if (at < count) sums[at] = (float)fixed[first + at] / scales[at / clusters];
}
