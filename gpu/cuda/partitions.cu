#include "gpu/cuda/partitions.hpp"

#include <cfloat>

#include "gpu/cuda/launch.cuh"

namespace lexatlas::cuda {
namespace {

/// The 1 of the 64-bit sums that find each term's total share.
constexpr float wide_one = 0x1p32F;

/// All partitions, as a kernel's argument. Those in `chosen` are worked on, one per blockIdx.y.
struct State {
    MatrixView shares;
    std::size_t terms;
    Index clusters;
    const float* scales;
    const Index* chosen;
    int* all_sums;                   ///< Partitions x terms x clusters, in fixed point.
    unsigned long long* all_masses;  ///< Partitions x clusters, in fixed point.
    Index* all_members;              ///< Partitions x documents.

    [[nodiscard]] __device__ std::size_t partition() const { return chosen[blockIdx.y]; }
    [[nodiscard]] __device__ int* sums() const { return all_sums + partition() * terms * clusters; }
    [[nodiscard]] __device__ unsigned long long* masses() const {
        return all_masses + partition() * clusters;
    }
    [[nodiscard]] __device__ Index* members() const {
        return all_members + partition() * shares.rows;
    }
};

/// One thread per entry.
__global__ void sum_terms(MatrixView shares, std::size_t count, unsigned long long* totals) {
    const std::size_t at = thread_number();
    if (at >= count) return;
    atomicAdd(&totals[shares.columns[at]], __float2ull_ru(shares.values[at] * wide_one));
}

/// One thread per term.
__global__ void find_scales(const unsigned long long* totals, std::size_t terms, float* scales) {
    const std::size_t term = thread_number();
    if (term >= terms) return;
    scales[term] = totals[term] > 0 ? fixed_one * wide_one / static_cast<float>(totals[term]) : 1;
}

/// For a whole warp.
__device__ float mass_of(const MatrixView& shares, std::size_t d) {
    float mass = 0;
    for (auto at = shares.offsets[d] + lane_number(); at < shares.offsets[d + 1]; at += warp_size)
        mass += shares.values[at];
    return warp_sum(mass);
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
    const unsigned long long change = sign * fixed_mass(mass_of(state.shares, d));
    if (lane_number() == 0) atomicAdd(&state.masses()[cluster], change);
}

/// One warp per document and partition.
__global__ void join_first_clusters(State state) {
    const std::size_t d = warp_number();
    if (d >= state.shares.rows) return;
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
    return gain - mass * log2f(others + (is_own ? -mass : mass) / 2 + FLT_MIN);
}

/// One warp per document of the slice and partition, one lane per cluster. Bound by the latency of
/// the sums.
__global__ void judge_slice(State state, std::size_t slice, const float* noise, std::uint32_t salt,
                            Wish* wishes, Index* applicants) {
    const std::size_t d = slice + warp_number() * Partitions::slices;
    if (d >= state.shares.rows) return;
    const Index own = state.members()[d];
    const float mass = mass_of(state.shares, d);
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
    Wish& wish = wishes[warp_number() * gridDim.y + blockIdx.y];
    wish.cluster = own;
    if (best == own) return;
    wish = Wish::of(best, static_cast<float>(state.masses()[best]) / mass_one, mass);
    atomicAdd(&applicants[blockIdx.y * state.clusters + best], 1);
}

/// One warp per document of the slice and partition.
__global__ void grant_wishes(State state, std::size_t slice, std::uint32_t salt, const Wish* wishes,
                             const Index* applicants) {
    const std::size_t d = slice + warp_number() * Partitions::slices;
    if (d >= state.shares.rows) return;
    const Index from = state.members()[d];
    const Wish wish = wishes[warp_number() * gridDim.y + blockIdx.y];
    const Index to = wish.cluster;
    if (from == to || !wish.is_granted(d, applicants[blockIdx.y * state.clusters + to], salt))
        return;
    add_document(state, d, from, -1);
    add_document(state, d, to, 1);
    __syncwarp();
    if (lane_number() == 0) state.members()[d] = to;
}

/// One thread per term and cluster.
__global__ void unscale_sums(const int* fixed, const float* scales, std::size_t count,
                             Index clusters, float* sums) {
    const std::size_t at = thread_number();
    if (at < count) sums[at] = static_cast<float>(fixed[at]) / scales[at / clusters];
}

class CudaPartitions final : public Partitions {
public:
    CudaPartitions(Gpu& gpu, const Rows& shares, std::size_t clusters,
                   std::span<const std::vector<Index>> starts)
        : gpu_(gpu),
          shares_(resident(gpu, shares)),
          shape_(shares_->shape()),
          clusters_(clusters),
          scales_(gpu, shape_.width),
          sums_(zeros<int>(gpu, starts.size() * shape_.width * clusters)),
          masses_(zeros<unsigned long long>(gpu, starts.size() * clusters)),
          members_(gpu, starts.size() * shape_.rows) {
        const auto totals = zeros<unsigned long long>(gpu, shape_.width);
        launch(sum_terms, thread_per(shape_.nonzeros), shares_->view(), shape_.nonzeros,
               totals.data());
        launch(find_scales, thread_per(shape_.width), totals.data(), shape_.width, scales_.data());

        std::vector<Index> all;
        for (Index p = 0; p < starts.size(); ++p) {
            members_.upload(starts[p], p * shape_.rows);
            all.push_back(p);
        }
        const Array<Index> chosen(gpu, all);
        launch(join_first_clusters, warp_per(shape_.rows, all.size()), state(chosen));
    }

    void sweep(std::span<const Index> partitions, const Noise& noise) override {
        const Array<Index> chosen(gpu_, partitions);
        const Array<float> values(gpu_, noise.values);
        const std::size_t slice_size = divide_up(shape_.rows, slices);
        const Array<Wish> wishes(gpu_, slice_size * partitions.size());
        const auto all_applicants = zeros<Index>(gpu_, slices * partitions.size() * clusters_);
        const Launch shape = warp_per(slice_size, partitions.size());
        for (std::size_t slice = 0; slice < slices; ++slice) {
            Index* const applicants = all_applicants.data() + slice * partitions.size() * clusters_;
            launch(judge_slice, shape, state(chosen), slice, values.data(), noise.salt,
                   wishes.data(), applicants);
            launch(grant_wishes, shape, state(chosen), slice, noise.salt, wishes.data(),
                   applicants);
        }
    }

    std::vector<Index> clusters(Index partition) override {
        return members_.download<std::vector<Index>>(partition * shape_.rows, shape_.rows);
    }

    Buffer<float> sums(Index partition) override {
        const Array<float> sums(gpu_, shape_.width * clusters_);
        launch(unscale_sums, thread_per(sums.size()), sums_.data() + partition * sums.size(),
               scales_.data(), sums.size(), clusters_, sums.data());
        return sums.download();
    }

private:
    [[nodiscard]] State state(const Array<Index>& chosen) const {
        return {.shares = shares_->view(),
                .terms = shape_.width,
                .clusters = clusters_,
                .scales = scales_.data(),
                .chosen = chosen.data(),
                .all_sums = sums_.data(),
                .all_masses = masses_.data(),
                .all_members = members_.data()};
    }

    Gpu& gpu_;
    SharedMatrix shares_;
    DeviceRows::Shape shape_;
    Index clusters_;
    Array<float> scales_;
    Array<int> sums_;
    Array<unsigned long long> masses_;
    Array<Index> members_;
};

}  // namespace

std::unique_ptr<Partitions> make_partitions(Gpu& gpu, const Rows& shares, std::size_t clusters,
                                            std::span<const std::vector<Index>> starts) {
    return std::make_unique<CudaPartitions>(gpu, shares, clusters, starts);
}

}  // namespace lexatlas::cuda
