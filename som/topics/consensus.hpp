#pragma once

#include "som/topics/annealing.hpp"

namespace lexatlas {

struct Partition {
    std::size_t clusters = 0;
    Members members{};
};

/// Partitions of the same documents into equally many clusters, from different starts.
struct Ensemble {
    std::size_t clusters = 0;
    std::vector<Members> runs{};

    /// The mean adjusted Rand index of two runs: 1 if they are the same, and 0 by chance.
    [[nodiscard]] double stability() const;
};

/// The topics that the runs agree on. Think of a walk from a document to any other of its cluster,
/// in a run drawn at random. A topic is a set that the walk seldom leaves, and each gives the walk
/// an eigenvalue near 1, whatever its size and however the runs cut it up.
class Consensus {
public:
    /// `ensemble` must outlive it.
    explicit Consensus(const Ensemble& ensemble);

    /// How many topics the walk stays in with at least about this chance.
    [[nodiscard]] std::size_t topics(double firmness) const;
    /// Spectral clustering into at most so many.
    [[nodiscard]] Partition partition(std::size_t topics) const;

private:
    const Ensemble& ensemble_;
    std::vector<float> eigenvalues_;  ///< Largest first.
    /// Per eigenvalue, and per cluster of each run: its share in its members' coordinate.
    std::vector<float> axes_;
};

}  // namespace lexatlas
