#pragma once

#include "compute/ops/map_ops.hpp"
#include "gpu/common/matrix.hpp"

namespace lexatlas::gpu {

/// What a launch works on: `count` documents, `spacing` apart from `first` on, in each of so many
/// chosen `partitions`. opencl/kernels/partitions.cl has the same layout.
struct Pass {
    std::uint64_t documents;
    std::uint64_t terms;
    std::uint64_t first;
    std::uint64_t spacing;
    std::uint64_t count;
    Index clusters;
    Index partitions;
    float prior = 0;
    Index padding = 0;
};

class GpuPartitions final : public Partitions {
public:
    GpuPartitions(Runtime& gpu, const Rows& shares, std::size_t clusters,
                  std::span<const std::vector<Index>> starts)
        : gpu_(gpu),
          shares_(resident_sparse(gpu, shares)),
          documents_(shares_->rows()),
          clusters_(clusters),
          scales_(gpu, shares_->width()),
          document_masses_(gpu, documents_),
          sums_(zeros<std::int32_t>(gpu, starts.size() * scales_.size() * clusters)),
          masses_(zeros<std::uint64_t>(gpu, starts.size() * clusters)),
          members_(gpu, starts.size() * documents_),
          chosen_(gpu, sequence(starts.size())),
          noise_(gpu, Noise::places + clusters),
          wishes_(gpu, starts.size() * divide_up(documents_, slices)),
          applicants_(gpu, slices * masses_.size()) {
        find_scales_and_masses(zeros<std::uint64_t>(gpu, scales_.size()));
        for (std::size_t p = 0; p < starts.size(); ++p) members_.upload(starts[p], p * documents_);
        join_first_clusters(pass_over(0, 1, starts.size()));
    }

    void sweep(std::span<const Index> partitions, const Noise& noise, float prior) override {
        chosen_.upload(partitions);
        noise_.upload(noise.values.first(noise_.size()));
        applicants_.fill(0);
        for (std::size_t slice = 0; slice < std::min(slices, documents_); ++slice) {
            Pass pass = pass_over(slice, slices, partitions.size());
            pass.prior = prior;
            judge(pass, noise.salt);
            grant_wishes(pass, noise.salt);
        }
    }

    std::vector<Index> clusters(Index partition) override {
        return members_.download<std::vector<Index>>(partition * documents_, documents_);
    }

    Buffer<float> sums(Index partition) override {
        const Array<float> sums(gpu_, scales_.size() * clusters_);
        unscale_sums(partition * sums.size(), sums);
        return sums.download();
    }

private:
    [[nodiscard]] Pass pass_over(std::size_t first, std::size_t spacing, Index partitions) const {
        return {.documents = documents_,
                .terms = scales_.size(),
                .first = first,
                .spacing = spacing,
                .count = divide_up(documents_ - first, spacing),
                .clusters = clusters_,
                .partitions = partitions};
    }

    // The back end's launches.

    /// The arrays below, as its kernels take them.
    [[nodiscard]] auto state(const Pass& pass) const;
    /// Each term's shares are summed in `totals`, in fixed point.
    void find_scales_and_masses(const Array<std::uint64_t>& totals);
    /// An empty document joins none, and gets `no_index`.
    void join_first_clusters(const Pass& pass);
    /// Notes the wishes, and counts the applicants.
    void judge(const Pass& pass, std::uint32_t salt);
    void grant_wishes(const Pass& pass, std::uint32_t salt);
    /// Of those from place `first` on.
    void unscale_sums(std::size_t first, const Array<float>& sums);

    Runtime& gpu_;
    SharedMatrix shares_;
    std::size_t documents_;
    Index clusters_;
    Array<float> scales_;  ///< Per term, for `fixed_share`.
    Array<float> document_masses_;
    Array<std::int32_t> sums_;     ///< Partitions x terms x clusters, in fixed point.
    Array<std::uint64_t> masses_;  ///< Partitions x clusters, in fixed point.
    Array<Index> members_;         ///< Partitions x documents.
    // For one sweep.
    Array<Index> chosen_;
    Array<float> noise_;
    Array<Wish> wishes_;
    Array<Index> applicants_;  ///< Slices x chosen partitions x clusters.
};

}  // namespace lexatlas::gpu
