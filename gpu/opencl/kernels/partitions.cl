// The sequential information bottleneck of compute/ops/map_ops.hpp. Each kernel gives one team to each
// of `count` documents, `spacing` apart from `first` on, in each of the partitions in `chosen`.
#include "common.cl"

/// As in compute/ops/arithmetic.hpp.
#define MASS_ONE 0x1p12f
#define INVERSE_E 0.36787944f

HELPER int fixed_share(float share, float scale) {
    return (int)(share * scale) + 1;
}

/// As in gpu/opencl/partitions.cpp.
typedef struct {
    ulong documents;
    ulong terms;
    ulong clusters;
    ulong first;
    ulong spacing;
    ulong count;
    ulong partitions;
} Pass;

/// As in compute/ops/map_ops.hpp.
typedef struct {
    uint cluster;
    uint room;
} Wish;

/// A 64-bit sum from 32-bit atomics: whoever makes the low word overflow carries into the high one.
HELPER void add_wide(global uint* words, long change) {
    const uint low = (uint)change;
    const uint before = atomic_add(&words[0], low);
    atomic_add(&words[1], (uint)((ulong)change >> 32) + (before + low < before ? 1 : 0));
}

/// Takes each document out of the sums of its `former` cluster, if there are any, and adds it to
/// those of its present one. One lane per term.
KERNEL void move_documents(Pass pass, global const uint* chosen, MATRIX(shares),
                           global const float* document_masses, global const float* scales,
                           global const uint* members, global const uint* former,
                           global int* all_sums, global uint* mass_words) {
    if (team_number() >= pass.count * pass.partitions) return;
    const ulong partition = chosen[team_number() / pass.count];
    const ulong d = pass.first + team_number() % pass.count * pass.spacing;
    const uint from = former ? former[team_number()] : NO_INDEX;
    const uint to = members[partition * pass.documents + d];
    if (from == to) return;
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
    if (from != NO_INDEX) add_wide(mass_words + 2 * (partition * pass.clusters + from), -mass);
    add_wide(mass_words + 2 * (partition * pass.clusters + to), mass);
}

/// Notes each document's wish, and counts the clusters' applicants. One lane per cluster. Bound by
/// the latency of the sums.
KERNEL void judge(Pass pass, global const uint* chosen, MATRIX(shares),
                  global const float* document_masses, global const float* scales,
                  global const uint* members, global Wish* wishes, global uint* applicants,
                  global const int* restrict all_sums, global const long* masses,
                  global const float* all_noise, uint salt) {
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
        float gain = mass * (noise[c] - log2(others + (c == own ? -mass : mass) / 2 + FLT_MIN));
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
    atomic_inc(&applicants[team_number() / pass.count * pass.clusters + best]);
}

/// As `Wish::is_granted`. Notes the `former` clusters too.
KERNEL void grant_wishes(Pass pass, global const uint* chosen, global const Wish* wishes,
                         global const uint* applicants, uint salt, global uint* members,
                         global uint* former) {
    if (team_number() >= pass.count * pass.partitions || lane_number() != 0) return;
    const ulong place = team_number() / pass.count;
    const uint d = (uint)(pass.first + team_number() % pass.count * pass.spacing);
    global uint* member = members + chosen[place] * pass.documents + d;
    const Wish wish = wishes[team_number()];
    former[team_number()] = *member;
    if (wish.cluster != *member &&
        scramble(salt ^ d) % applicants[place * pass.clusters + wish.cluster] < wish.room)
        *member = wish.cluster;
}
