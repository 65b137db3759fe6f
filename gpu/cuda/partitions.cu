#include "gpu/common/partitions.hpp"

#include <cfloat>

#include "gpu/cuda/launch.cuh"

namespace lexatlas::gpu {

using namespace cuda;

namespace {

/// The 1 of the 64-bit sums that find each term's total share.
constexpr float wide_one = 0x1p32F;

/// All partitions, as a kernel's argument. Each warp has one document of the pass, in the partition
/// that blockIdx.y picks from `chosen`.
struct State : Pass {
    MatrixView shares;
    const float* scales;
    const float* document_masses;
    const Index* chosen;
    int* all_sums;
    std::uint64_t* all_masses;
    Index* all_members;
    Wish* all_wishes;
    Index* all_applicants;

    [[nodiscard]] __device__ std::size_t document() const {
        return first + warp_number() * spacing;
    }
    [[nodiscard]] __device__ std::size_t partition() const { return chosen[blockIdx.y]; }
    [[nodiscard]] __device__ int* sums() const { return all_sums + partition() * terms * clusters; }
    [[nodiscard]] __device__ std::uint64_t* masses() const {
        return all_masses + partition() * clusters;
    }
    [[nodiscard]] __device__ Index* members() const {
        return all_members + partition() * documents;
    }
    [[nodiscard]] __device__ Wish& wish() const {
        return all_wishes[warp_number() * partitions + blockIdx.y];
    }
    [[nodiscard]] __device__ Index* applicants() const {
        return all_applicants + (first * partitions + blockIdx.y) * clusters;
    }
};

__device__ void add_wide(std::uint64_t& sum, std::uint64_t change) {
    atomicAdd(reinterpret_cast<unsigned long long*>(&sum), change);
}

/// One warp per document.
__global__ void sum_shares(MatrixView shares, std::uint64_t* totals, float* masses) {
    const std::size_t d = warp_number();
    if (d >= shares.rows) return;
    float mass = 0;
    for (auto at = shares.offsets[d] + lane_number(); at < shares.offsets[d + 1]; at += warp_size) {
        add_wide(totals[shares.columns[at]], __float2ull_ru(shares.values[at] * wide_one));
        mass += shares.values[at];
    }
    mass = warp_sum(mass);
    if (lane_number() == 0) masses[d] = mass;
}

/// One thread per term.
__global__ void scale_totals(const std::uint64_t* totals, std::size_t terms, float* scales) {
    const std::size_t term = thread_number();
    if (term >= terms) return;
    scales[term] = totals[term] > 0 ? fixed_one * wide_one / static_cast<float>(totals[term]) : 1;
}

/// A warp adds a document to a cluster, or with `sign` -1 takes it out.
__device__ void add_document(const State& state, std::size_t d, Index cluster, int sign) {
    int* const sums = state.sums() + cluster;
    for (auto at = state.shares.offsets[d] + lane_number(); at < state.shares.offsets[d + 1];
         at += warp_size) {
        const std::size_t term = state.shares.columns[at];
        atomicAdd(&sums[term * state.clusters],
                  sign * fixed_share(state.shares.values[at], state.scales[term]));
    }
    if (lane_number() == 0)
        add_wide(state.masses()[cluster], sign * fixed_mass(state.document_masses[d]));
}

__global__ void join_clusters(State state) {
    const std::size_t d = state.document();
    if (d >= state.documents) return;
    if (state.shares.offsets[d] != state.shares.offsets[d + 1]) {
        add_document(state, d, state.members()[d], 1);
    } else if (lane_number() == 0) {
        state.members()[d] = no_index;
    }
}

/// The gain of document `d` in this lane's cluster; `is_own` takes the document out of it first.
__device__ float lane_gain(const State& state, std::size_t d, float mass, Index cluster,
                           bool is_own) {
    const int* const sums = state.sums() + cluster;
    const std::uint64_t last = state.shares.offsets[d + 1];
    float gain = 0;
    for (std::uint64_t start = state.shares.offsets[d]; start < last; start += warp_size) {
        const int count = static_cast<int>(min(last - start, std::uint64_t{warp_size}));
        const std::uint64_t at = start + min(static_cast<int>(lane_number()), count - 1);
        const Index term = state.shares.columns[at];
        const float share = state.shares.values[at];
        const int fixed = fixed_share(share, state.scales[term]);
#pragma unroll 8
        for (int k = 0; k < count; ++k) {
            const int own = __shfl_sync(all_lanes, fixed, k);
            const int sum = sums[std::size_t{__shfl_sync(all_lanes, term, k)} * state.clusters];
            const float part =
                static_cast<float>(is_own ? sum - own : sum) + static_cast<float>(own) * inverse_e;
            gain += __shfl_sync(all_lanes, share, k) * __log2f(part);
        }
    }
    const float others = static_cast<float>(state.masses()[cluster]) / mass_one;
    return gain - (1 - state.prior) * mass * log2f(others + (is_own ? -mass : mass) / 2 + FLT_MIN);
}

/// One lane per cluster. Bound by the latency of the sums.
__global__ void judge_slice(State state, const float* noise, std::uint32_t salt) {
    const std::size_t d = state.document();
    if (d >= state.documents) return;
    const Index own = state.members()[d];
    const float mass = state.document_masses[d];
    noise += Noise::place(salt, state.partition(), d);
    float best_gain = -INFINITY;
    Index best = own;
    for (Index first = 0; first < state.clusters && own != no_index; first += warp_size) {
        const Index cluster = min(first + lane_number(), state.clusters - 1);
        const float gain =
            lane_gain(state, d, mass, cluster, cluster == own) + mass * noise[cluster];
        if (gain > best_gain) {
            best_gain = gain;
            best = cluster;
        }
    }
    warp_argmax(best_gain, best);
    if (lane_number() != 0) return;
    Wish& wish = state.wish();
    wish.cluster = own;
    if (best == own) return;
    wish = Wish::of(best, static_cast<float>(state.masses()[best]) / mass_one, mass);
    atomicAdd(&state.applicants()[best], 1);
}

__global__ void grant_slice(State state, std::uint32_t salt) {
    const std::size_t d = state.document();
    if (d >= state.documents) return;
    const Index from = state.members()[d];
    const Wish wish = state.wish();
    const Index to = wish.cluster;
    if (from == to || !wish.is_granted(d, state.applicants()[to], salt)) return;
    add_document(state, d, from, -1);
    add_document(state, d, to, 1);
    __syncwarp();
    if (lane_number() == 0) state.members()[d] = to;
}

/// One thread per term and cluster.
__global__ void unscale(const int* fixed, const float* scales, std::size_t count, Index clusters,
                        float* sums) {
    const std::size_t at = thread_number();
    if (at < count) sums[at] = static_cast<float>(fixed[at]) / scales[at / clusters];
}

}  // namespace

auto GpuPartitions::state(const Pass& pass) const {
    return State{pass,           shares_->view(),   scales_.data(), document_masses_.data(),
                 chosen_.data(), sums_.data(),      masses_.data(), members_.data(),
                 wishes_.data(), applicants_.data()};
}

void GpuPartitions::find_scales_and_masses(const Array<std::uint64_t>& totals) {
    launch(gpu_, sum_shares, warp_per(documents_), *shares_, totals, document_masses_);
    launch(gpu_, scale_totals, thread_per(totals.size()), totals, totals.size(), scales_);
}

void GpuPartitions::join_first_clusters(const Pass& pass) {
    launch(gpu_, join_clusters, warp_per(pass.count, pass.partitions), state(pass));
}

void GpuPartitions::judge(const Pass& pass, std::uint32_t salt) {
    launch(gpu_, judge_slice, warp_per(pass.count, pass.partitions), state(pass), noise_, salt);
}

void GpuPartitions::grant_wishes(const Pass& pass, std::uint32_t salt) {
    launch(gpu_, grant_slice, warp_per(pass.count, pass.partitions), state(pass), salt);
}

void GpuPartitions::unscale_sums(std::size_t first, const Array<float>& sums) {
    launch(gpu_, unscale, thread_per(sums.size()), sums_.data() + first, scales_, sums.size(),
           clusters_, sums);
}

}  // namespace lexatlas::gpu
