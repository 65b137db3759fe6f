#include "compute/cpu/partitions.hpp"

#include <algorithm>
#include <numeric>

#include "compute/cpu/simd.hpp"
#include "core/parallel.hpp"

namespace lexatlas::cpu {
namespace {

float size_cost(Index size) {
    return static_cast<float>(std::log2(size + 0.5));
}

std::vector<float> column_totals(const SparseMatrix& matrix) {
    std::vector<double> totals(matrix.width);
    for (std::size_t at = 0; at < matrix.nonzeros(); ++at) {
        totals[matrix.columns[at]] += matrix.values[at];
    }
    return {totals.begin(), totals.end()};
}

/// At least 1, so that a new document's share of a rare term fits in fixed point too.
std::vector<float> row_totals(const SparseMatrix& matrix) {
    std::vector<float> totals;
    totals.reserve(matrix.rows());
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
        const std::span<const float> values = matrix.row(row).values;
        totals.push_back(std::accumulate(values.begin(), values.end(), 1.0F));
    }
    return totals;
}

class CpuPartitions final : public Partitions {
public:
    CpuPartitions(const Rows& shares, std::size_t clusters,
                  std::span<const std::vector<Index>> starts)
        : owner_(shares),
          shares_(shares->host()),
          members_(starts.begin(), starts.end()),
          sums_(starts.size(), ClusterSums(column_totals(shares_), clusters)) {
        parallel_tasks(starts.size(), [&](std::size_t p) {
            for (std::size_t d = 0; d < shares_.rows(); ++d) {
                if (shares_.row(d).empty()) {
                    members_[p][d] = no_index;
                } else {
                    sums_[p].add(shares_.row(d), members_[p][d], 1);
                }
            }
        });
    }

    std::vector<Index> sweep(std::span<const Index> partitions) override {
        std::vector<Index> moved(partitions.size());
        parallel_for(partitions.size(), [&](std::size_t i) {
            for (std::size_t slice = 0; slice < std::min(slices, shares_.rows()); ++slice) {
                moved[i] += judge_slice(slice, members_[partitions[i]], sums_[partitions[i]]);
            }
        });
        return moved;
    }

    std::vector<Index> clusters(Index partition) override { return members_[partition]; }
    Buffer<float> sums(Index partition) override { return sums_[partition].sums(); }

private:
    Index judge_slice(std::size_t slice, std::vector<Index>& members, ClusterSums& sums) const {
        std::vector<Index> verdicts(divide_up(shares_.rows() - slice, slices));
        parallel_ranges(verdicts.size(), [&](std::size_t first, std::size_t last) {
            std::vector<float> scratch;
            for (std::size_t i = first; i < last; ++i) {
                const std::size_t d = slice + i * slices;
                verdicts[i] = sums.best_cluster(shares_.row(d), members[d], scratch);
            }
        });
        Index moved = 0;
        for (std::size_t i = 0; i < verdicts.size(); ++i) {
            const std::size_t d = slice + i * slices;
            if (verdicts[i] == members[d]) continue;
            sums.add(shares_.row(d), members[d], -1);
            sums.add(shares_.row(d), verdicts[i], 1);
            members[d] = verdicts[i];
            ++moved;
        }
        return moved;
    }

    Rows owner_;
    const SparseMatrix& shares_;
    std::vector<std::vector<Index>> members_;
    std::vector<ClusterSums> sums_;
};

}  // namespace

std::unique_ptr<Partitions> make_partitions(const Rows& shares, std::size_t clusters,
                                            std::span<const std::vector<Index>> starts) {
    return std::make_unique<CpuPartitions>(shares, clusters, starts);
}

ClusterSums::ClusterSums(std::span<const float> totals, std::size_t clusters)
    : stride_(round_up(clusters, simd::padding)),
      sums_(totals.size() * stride_, 0),
      sizes_(clusters),
      size_costs_(clusters, size_cost(0)) {
    for (const float total : totals) scales_.push_back(total > 0 ? fixed_one / total : 1);
}

ClusterSums::ClusterSums(const SparseMatrix& sums, std::span<const Index> sizes)
    : ClusterSums(row_totals(sums), sizes.size()) {
    parallel_for(sums.rows(), [&](std::size_t term) {
        const SparseRow row = sums.row(term);
        for (std::size_t i = 0; i < row.size(); ++i) {
            sums_[term * stride_ + row.columns[i]] = fixed_share(row.values[i], scales_[term]);
        }
    });
    std::ranges::copy(sizes, sizes_.begin());
    // A finished cluster with no members would otherwise draw every unusual document.
    std::ranges::transform(sizes, size_costs_.begin(),
                           [](Index size) { return size > 0 ? size_cost(size) : INFINITY; });
}

void ClusterSums::add(const SparseRow& shares, Index cluster, int sign) {
    for (std::size_t i = 0; i < shares.size(); ++i) {
        const Index term = shares.columns[i];
        sums_[term * stride_ + cluster] += sign * fixed_share(shares.values[i], scales_[term]);
    }
    sizes_[cluster] += sign;
    size_costs_[cluster] = size_cost(sizes_[cluster]);
}

Index ClusterSums::best_cluster(const SparseRow& shares, Index own,
                                std::vector<float>& scratch) const {
    if (shares.empty()) return no_index;
    scratch.resize(stride_);
    simd::cluster_gains(shares, scales_.data(), sums_.data(), stride_, own, scratch.data());
    Index best = 0;
    for (Index c = 0; c < sizes_.size(); ++c) {
        scratch[c] -= c == own ? size_cost(sizes_[c] - 1) : size_costs_[c];
        if (scratch[c] > scratch[best]) best = c;
    }
    return best;
}

Buffer<float> ClusterSums::sums() const {
    const std::size_t clusters = sizes_.size();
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
