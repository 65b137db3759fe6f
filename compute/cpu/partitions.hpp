#pragma once

#include "compute/ops/map_ops.hpp"
#include "core/team.hpp"

namespace lexatlas::cpu {

/// The processes that refine the same partitions together. Each judges a part of every slice.
struct Jury {
    Team::Seat seat{};
    /// Fills in the verdicts of the others.
    std::function<void(std::span<Index> verdicts)> confer = [](std::span<Index>) {};
    /// Where its partitions are only some of all: their numbers there, which choose their noise.
    std::vector<Index> numbers{};
};

/// The part of so many items that falls to a seat.
inline std::pair<std::size_t, std::size_t> part_for(Team::Seat seat, std::size_t count) {
    return {count * seat.number / seat.count, count * (seat.number + 1) / seat.count};
}

std::unique_ptr<Partitions> make_partitions(const Rows& shares, std::size_t clusters,
                                            std::span<const std::vector<Index>> starts,
                                            Jury jury = {});

/// The sums s_tc and masses n_c of one partition, in fixed point, which judge documents by the gain
/// that `Partitions` describes. Its verdicts are the same on every processor.
class ClusterSums {
public:
    /// `totals` holds each term's sum over all clusters. The sums start at zero.
    ClusterSums(std::span<const double> totals, std::size_t clusters);
    /// From finished sums, terms x clusters.
    explicit ClusterSums(const SparseMatrix& sums);

    void add(const SparseRow& shares, Index cluster);
    void move(const SparseRow& shares, float mass, Index from, Index to);
    /// The best cluster for a document that is now in `own`, which may be `no_index`.
    /// `noise` is null, or holds a number for each cluster. `scratch` is left with their gains.
    [[nodiscard]] Index best_cluster(const SparseRow& shares, Index own, const float* noise,
                                     float prior, std::vector<float>& scratch) const;
    /// The same for a document whose mass is known. `rough` is as for `Noise`.
    [[nodiscard]] Index best_cluster(const SparseRow& shares, float mass, Index own,
                                     const float* noise, bool rough, float prior,
                                     std::vector<float>& scratch) const;
    [[nodiscard]] float mass(Index cluster) const { return masses_[cluster]; }
    [[nodiscard]] Buffer<float> sums() const;

private:
    void add_mass(Index cluster, std::int64_t fixed);

    std::size_t stride_;
    std::vector<float> scales_;
    Buffer<std::int32_t> sums_;
    std::vector<std::int64_t> fixed_masses_;
    std::vector<float> masses_;
};

}  // namespace lexatlas::cpu
