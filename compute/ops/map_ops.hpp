#pragma once

#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "compute/ops/arithmetic.hpp"
#include "compute/ops/rows.hpp"

namespace lexatlas {

/// A separable neighbourhood on a grid of units, where unit = y * columns + x:
///
///     h(u, v) = vertical[|y_u - y_v|] * horizontal[|s_u - s_v|],  zero past the last tap
///
/// s counts half steps, 2x + 1 in the odd rows of a staggered grid and 2x elsewhere, which makes a
/// Gaussian on a hexagonal grid separable too.
struct Neighbourhood {
    std::size_t columns = 0;
    std::size_t rows = 0;
    bool staggered = false;
    std::vector<float> vertical{};
    std::vector<float> horizontal{};

    [[nodiscard]] std::size_t units() const { return columns * rows; }
};

/// Draws documents towards some units: bonus[group of d][u] is added to the cosine of d and u.
struct Attraction {
    std::span<const Index> groups{};  ///< Per document. Empty: all are in group 0.
    std::span<const float> bonus{};   ///< Groups x units. Empty: none.
    /// No two cosines differ by more. So a search may pass over units whose bonus is this far below
    /// the largest, and `second` is then among the others.
    float spread = INFINITY;
};

/// Per document; `no_index` and 0 for an empty one. Ties go to the lowest unit.
struct Matches {
    Buffer<Index> best;
    Buffer<Index> second;  ///< `no_index` on a map of one unit.
    Buffer<float> cosine;  ///< To the best unit, without the bonus.

    explicit Matches(std::size_t documents = 0)
        : best(documents), second(documents), cosine(documents) {}
    void serialize(auto& archive) { archive(best, second, cosine); }
};

/// A sparse codebook: unit u is column u of `weights` (terms x units) times `scales[u]`.
/// The weights are exact in bfloat16.
struct SparseCodebook {
    SparseMatrix weights{};
    std::vector<float> scales{};

    void serialize(auto& archive) { archive(weights, scales); }
};

/// The dense codebook of a map in training, together with the documents that it learns from. With
/// a thinning, "per document" means per document that it draws.
class Codebook {
public:
    virtual ~Codebook() = default;

    /// From now on `rebuild` sums these rows, which are as wide as the documents and may hold
    /// larger values. `best_units` still searches the documents.
    virtual void learn_from(const Rows& rows) = 0;
    /// w_u = scale_u * sum over d of h(u, winner_d) * x_d, with the scale that gives it length 1.
    /// A winner may be `no_index`, and the grid may differ from call to call.
    virtual void rebuild(std::span<const Index> winners, const Neighbourhood& neighbourhood,
                         Thinning thinning) = 0;
    /// Replaces the scales, and returns the earlier ones.
    virtual std::vector<float> rescale(std::span<const float> scales) = 0;
    /// best_d = argmax over u of x_d . w_u + bonus
    virtual Matches best_units(const Attraction& attraction, Thinning thinning) = 0;
    /// The entries of the units whose magnitude reaches `threshold`, not yet scaled.
    virtual SparseMatrix weights_above(float threshold) = 0;
};

/// Random numbers for one sweep. Each document reads one per cluster, from its own place on.
struct Noise {
    static constexpr std::size_t places = 4096;

    std::span<const float> values{};  ///< `places` + clusters of them.
    std::uint32_t salt = 0;
    /// Whether it drowns an error of 0.05 in the logarithm of each term.
    bool rough = false;

    LEXATLAS_SHARED static std::size_t place(std::uint32_t salt, Index partition, Index document) {
        return scramble(scramble(salt + partition) + document) % places;
    }
};

/// A document's best cluster. Documents that are judged at once would all rush into a small or
/// empty one, so it admits only about as many as it has, and one more.
struct Wish {
    Index cluster;
    Index room;

    LEXATLAS_SHARED static Wish of(Index cluster, float cluster_mass, float own_mass) {
        const float room = cluster_mass < 1e9F * own_mass ? cluster_mass / own_mass : 1e9F;
        return {.cluster = cluster, .room = 1 + static_cast<Index>(room)};
    }
    /// By lot, among so many `applicants` from other clusters.
    [[nodiscard]] LEXATLAS_SHARED bool is_granted(Index document, Index applicants,
                                                  std::uint32_t salt) const {
        return scramble(salt ^ document) % applicants < room;
    }
};

/// Several partitions of the same documents, refined side by side by the sequential information
/// bottleneck (Slonim, Friedman and Tishby 2002). A document d with term shares p_dt, which sum to
/// its mass m_d, wishes for the cluster c with the largest
///
///     gain(d, c) = sum over t of p_dt log2(s_tc + p_dt / e)
///                  - (1 - prior) m_d log2(n_c + m_d / 2) + m_d noise
///
/// where s_tc sums the shares and n_c the masses of c, both without d. This is the exact gain in
/// mutual information, less a constant, when s_tc is 0 or large, at one logarithm a term. It
/// favours equal sizes. A prior takes that share of the clusters' entropy off the information
/// (Strouse and Schwab 2017), which lets a large cluster stay large.
class Partitions {
public:
    /// Documents whose numbers agree modulo this are judged at once, against frozen sums.
    static constexpr std::size_t slices = 16;

    virtual ~Partitions() = default;

    /// One pass over all documents, in the partitions named.
    virtual void sweep(std::span<const Index> partitions, const Noise& noise, float prior) = 0;
    /// Each document's cluster, or `no_index` for an empty one.
    virtual std::vector<Index> clusters(Index partition) = 0;
    /// s_tc, terms x clusters.
    virtual Buffer<float> sums(Index partition) = 0;
};

class MapOps {
public:
    virtual ~MapOps() = default;

    /// `units` is the most that any grid will have.
    virtual std::unique_ptr<Codebook> make_codebook(const Rows& documents, std::size_t units) = 0;

    /// As `Codebook::best_units`, on a stored codebook, and the same to the bit on every device.
    virtual Matches place(const Rows& documents,
                          const std::shared_ptr<const SparseCodebook>& codebook,
                          const Attraction& attraction) = 0;

    /// Entries of `shares` lie in [0, 1]. `starts` holds each partition's first clusters.
    virtual std::unique_ptr<Partitions> make_partitions(
        const Rows& shares, std::size_t clusters, std::span<const std::vector<Index>> starts) = 0;
};

}  // namespace lexatlas
