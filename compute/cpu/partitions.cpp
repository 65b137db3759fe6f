#include "compute/cpu/partitions.hpp"

#include <algorithm>
#include <numeric>

#include "compute/cpu/simd.hpp"
#include "core/parallel.hpp"

namespace lexatlas::cpu {
namespace {

float mass_of(const SparseRow& shares) {
    return std::accumulate(shares.values.begin(), shares.values.end(), 0.0F);
}

/// At least 1, so that a new document's share of a rare term fits in fixed point too.
std::vector<double> row_totals(const SparseMatrix& matrix) {
    std::vector<double> totals;
    totals.reserve(matrix.rows());
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
        const std::span<const float> values = matrix.row(row).values;
        totals.push_back(std::accumulate(values.begin(), values.end(), 1.0F));
    }
    return totals;
}

/// A slice's documents lie too far apart for the processor to foresee.
void fetch_ahead(const SparseRow& row) {
    for (std::size_t i = 0; i < std::min<std::size_t>(row.size(), 128); i += simd::padding) {
        __builtin_prefetch(&row.columns[i]);
        __builtin_prefetch(&row.values[i]);
    }
}

class CpuPartitions final : public Partitions {
public:
    CpuPartitions(const Rows& shares, std::size_t clusters,
                  std::span<const std::vector<Index>> starts, Jury jury)
        : jury_(std::move(jury)),
          owner_(shares),
          shares_(shares->host().sparse()),
          clusters_(clusters),
          masses_(shares_.rows()),
          members_(starts.begin(), starts.end()),
          sums_(starts.size(), ClusterSums(column_totals(shares_), clusters)) {
        parallel_for(masses_.size(), [&](std::size_t d) { masses_[d] = mass_of(shares_.row(d)); });
        parallel_tasks(starts.size(), [&](std::size_t p) {
            for (std::size_t d = 0; d < shares_.rows(); ++d) {
                if (shares_.row(d).empty()) {
                    members_[p][d] = no_index;
                } else {
                    sums_[p].add(shares_.row(d), members_[p][d]);
                }
            }
        });
    }

    void sweep(std::span<const Index> partitions, const Noise& noise, float prior) override {
        parallel_for(partitions.size(), [&](std::size_t i) {
            for (std::size_t slice = 0; slice < std::min(slices, shares_.rows()); ++slice)
                judge_slice(slice, partitions[i], noise, prior);
        });
    }

    std::vector<Index> clusters(Index partition) override { return members_[partition]; }
    Buffer<float> sums(Index partition) override { return sums_[partition].sums(); }

private:
    void judge_slice(std::size_t slice, Index partition, const Noise& noise, float prior) {
        std::vector<Index>& members = members_[partition];
        ClusterSums& sums = sums_[partition];
        std::vector<Index> verdicts(divide_up(shares_.rows() - slice, slices));
        const auto own = part_for(jury_.seat, verdicts.size());
        const Index number = jury_.numbers.empty() ? partition : jury_.numbers[partition];
        parallel_ranges(own.second - own.first, [&](std::size_t first, std::size_t last) {
            std::vector<float> scratch;
            for (std::size_t i = own.first + first; i < own.first + last; ++i) {
                const std::size_t d = slice + i * slices;
                if (d + slices < shares_.rows()) fetch_ahead(shares_.row(d + slices));
                const float* own_noise = &noise.values[Noise::place(noise.salt, number, d)];
                verdicts[i] = sums.best_cluster(shares_.row(d), masses_[d], members[d], own_noise,
                                                noise.rough, prior, scratch);
            }
        });
        jury_.confer(verdicts);
        std::vector<std::pair<Index, Wish>> wishes;
        std::vector<Index> applicants(clusters_);
        for (std::size_t i = 0; const Index best : verdicts) {
            const std::size_t d = slice + slices * i++;
            if (best == members[d]) continue;
            wishes.emplace_back(d, Wish::of(best, sums.mass(best), masses_[d]));
            ++applicants[best];
        }
        for (const auto& [d, wish] : wishes) {
            if (!wish.is_granted(d, applicants[wish.cluster], noise.salt)) continue;
            sums.move(shares_.row(d), masses_[d], std::exchange(members[d], wish.cluster),
                      wish.cluster);
        }
    }

    Jury jury_;
    Rows owner_;
    const SparseMatrix& shares_;
    std::size_t clusters_;
    std::vector<float> masses_;
    std::vector<std::vector<Index>> members_;
    std::vector<ClusterSums> sums_;
};

}  // namespace

std::unique_ptr<Partitions> make_partitions(const Rows& shares, std::size_t clusters,
                                            std::span<const std::vector<Index>> starts, Jury jury) {
    return std::make_unique<CpuPartitions>(shares, clusters, starts, std::move(jury));
}

ClusterSums::ClusterSums(std::span<const double> totals, std::size_t clusters)
    : stride_(round_up(clusters, simd::padding)),
      sums_(totals.size() * stride_, 0),
      fixed_masses_(clusters),
      masses_(stride_) {
    for (const double total : totals)
        scales_.push_back(total > 0 ? static_cast<float>(fixed_one / total) : 1);
}

ClusterSums::ClusterSums(const SparseMatrix& sums) : ClusterSums(row_totals(sums), sums.width) {
    parallel_for(sums.rows(), [&](std::size_t term) {
        const SparseRow row = sums.row(term);
        for (std::size_t i = 0; i < row.size(); ++i) {
            sums_[term * stride_ + row.columns[i]] = fixed_share(row.values[i], scales_[term]);
        }
    });
    // A finished cluster with no members would otherwise draw every unusual document.
    std::ranges::replace_copy(column_totals(sums), masses_.begin(), 0.0, 1e30);
}

void ClusterSums::add(const SparseRow& shares, Index cluster) {
    for (std::size_t i = 0; i < shares.size(); ++i) {
        const Index term = shares.columns[i];
        sums_[term * stride_ + cluster] += fixed_share(shares.values[i], scales_[term]);
    }
    add_mass(cluster, fixed_mass(mass_of(shares)));
}

void ClusterSums::move(const SparseRow& shares, float mass, Index from, Index to) {
    for (std::size_t i = 0; i < shares.size(); ++i) {
        const Index term = shares.columns[i];
        const std::int32_t share = fixed_share(shares.values[i], scales_[term]);
        sums_[term * stride_ + from] -= share;
        sums_[term * stride_ + to] += share;
    }
    add_mass(from, -fixed_mass(mass));
    add_mass(to, fixed_mass(mass));
}

void ClusterSums::add_mass(Index cluster, std::int64_t fixed) {
    fixed_masses_[cluster] += fixed;
    masses_[cluster] = static_cast<float>(fixed_masses_[cluster]) / mass_one;
}

Index ClusterSums::best_cluster(const SparseRow& shares, Index own, const float* noise, float prior,
                                std::vector<float>& scratch) const {
    return best_cluster(shares, mass_of(shares), own, noise, false, prior, scratch);
}

Index ClusterSums::best_cluster(const SparseRow& shares, float mass, Index own, const float* noise,
                                bool rough, float prior, std::vector<float>& scratch) const {
    if (shares.empty()) return no_index;
    scratch.resize(stride_);
    simd::cluster_gains(shares, mass,
                        {.count = fixed_masses_.size(),
                         .stride = stride_,
                         .scales = scales_.data(),
                         .sums = sums_.data(),
                         .masses = masses_.data(),
                         .prior = prior},
                        own, rough, scratch.data());
    const auto gains = std::span(scratch).first(fixed_masses_.size());
    if (noise) {
        for (std::size_t c = 0; c < gains.size(); ++c) gains[c] += mass * noise[c];
    }
    return std::ranges::max_element(gains) - gains.begin();
}

Buffer<float> ClusterSums::sums() const {
    const std::size_t clusters = fixed_masses_.size();
    Buffer<float> sums(scales_.size() * clusters);
    parallel_for(scales_.size(), [&](std::size_t term) {
        for (std::size_t c = 0; c < clusters; ++c) {
            sums[term * clusters + c] =
                static_cast<float>(sums_[term * stride_ + c]) / scales_[term];
        }
    });
    return sums;
}

}  // namespace lexatlas::cpu
