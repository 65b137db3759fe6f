#include "gpu/opencl/partitions.hpp"

#include <numeric>

#include "core/random.hpp"
#include "gpu/opencl/gpu.hpp"

namespace lexatlas::opencl {
namespace {

/// What a launch works on, as in kernels/partitions.cl.
struct Pass {
    std::uint64_t documents;
    std::uint64_t terms;
    std::uint64_t clusters;
    std::uint64_t first;
    std::uint64_t spacing;
    std::uint64_t count;
    std::uint64_t partitions;

    [[nodiscard]] Groups groups() const { return team_per(count * partitions); }
};

class OpenclPartitions final : public Partitions {
public:
    OpenclPartitions(Gpu& gpu, const Rows& shares, std::size_t clusters,
                     std::span<const std::vector<Index>> starts)
        : gpu_(gpu),
          shares_(resident(gpu, shares)),
          documents_(shares->shape().rows),
          terms_(shares->shape().width),
          clusters_(clusters),
          sums_(zeros<std::int32_t>(gpu, starts.size() * terms_ * clusters)),
          masses_(zeros<std::int64_t>(gpu, starts.size() * clusters)),
          members_(gpu, starts.size() * documents_),
          chosen_(gpu, sequence(starts.size())),
          former_(gpu, starts.size() * divide_up(documents_, slices)),
          wishes_(gpu, former_.size()),
          noise_(gpu, Noise::places + clusters) {
        const SparseMatrix& host = shares->host().sparse();
        for (const double total : column_totals(host))
            host_scales_.push_back(total > 0 ? static_cast<float>(fixed_one / total) : 1);
        scales_ = {gpu, host_scales_};
        std::vector<float> masses(documents_);
        for (std::size_t d = 0; d < documents_; ++d) {
            const std::span<const float> values = host.row(d).values;
            masses[d] = std::accumulate(values.begin(), values.end(), 0.0F);
        }
        document_masses_ = {gpu, masses};
        for (std::size_t p = 0; p < starts.size(); ++p) {
            std::vector<Index> members = starts[p];
            for (std::size_t d = 0; d < documents_; ++d) {
                if (host.row(d).empty()) members[d] = no_index;
            }
            members_.upload(members, p * documents_);
        }
        move_documents(pass_over(0, 1, starts.size()), {});
    }

    void sweep(std::span<const Index> partitions, const Noise& noise) override {
        chosen_.upload(partitions);
        noise_.upload(noise.values.first(noise_.size()));
        for (std::size_t slice = 0; slice < std::min(slices, documents_); ++slice) {
            const Pass pass = pass_over(slice, slices, partitions.size());
            const auto applicants = zeros<Index>(gpu_, partitions.size() * clusters_);
            gpu_.run("partitions/judge", pass.groups(), pass, chosen_, *shares_, document_masses_,
                     scales_, members_, wishes_, applicants, sums_, masses_, noise_, noise.salt);
            gpu_.run("partitions/grant_wishes", pass.groups(), pass, chosen_, wishes_, applicants,
                     noise.salt, members_, former_);
            move_documents(pass, former_);
        }
    }

    std::vector<Index> clusters(Index partition) override {
        return members_.download<std::vector<Index>>(partition * documents_, documents_);
    }

    Buffer<float> sums(Index partition) override {
        const auto fixed = sums_.download(partition * terms_ * clusters_, terms_ * clusters_);
        Buffer<float> sums(fixed.size());
        for (std::size_t term = 0; term < terms_; ++term) {
            for (std::size_t at = term * clusters_; at < (term + 1) * clusters_; ++at)
                sums[at] = static_cast<float>(fixed[at]) / host_scales_[term];
        }
        return sums;
    }

private:
    [[nodiscard]] Pass pass_over(std::size_t first, std::size_t spacing,
                                 std::size_t partitions) const {
        return {.documents = documents_,
                .terms = terms_,
                .clusters = clusters_,
                .first = first,
                .spacing = spacing,
                .count = divide_up(documents_ - first, spacing),
                .partitions = partitions};
    }

    void move_documents(const Pass& pass, const Array<Index>& former) const {
        gpu_.run("partitions/move_documents", pass.groups(), pass, chosen_, *shares_,
                 document_masses_, scales_, members_, former, sums_, masses_);
    }

    Gpu& gpu_;
    SharedMatrix shares_;
    std::size_t documents_;
    std::size_t terms_;
    std::size_t clusters_;
    std::vector<float> host_scales_;  ///< Per term, for `fixed_share`.
    Array<float> scales_;
    Array<float> document_masses_;
    Array<std::int32_t> sums_;    ///< Partitions x terms x clusters, in fixed point.
    Array<std::int64_t> masses_;  ///< Partitions x clusters, in fixed point.
    Array<Index> members_;        ///< Partitions x documents.
    // For one sweep.
    Array<Index> chosen_;
    Array<Index> former_;
    Array<Wish> wishes_;
    Array<float> noise_;
};

}  // namespace

std::unique_ptr<Partitions> make_partitions(Gpu& gpu, const Rows& shares, std::size_t clusters,
                                            std::span<const std::vector<Index>> starts) {
    return std::make_unique<OpenclPartitions>(gpu, shares, clusters, starts);
}

}  // namespace lexatlas::opencl
