#pragma once

#include "compute/ops/device.hpp"
#include "som/map/grid.hpp"

namespace lexatlas {

/// Which unit each document is on, from which a codebook follows.
struct Winners {
    Neighbourhood neighbourhood{};
    std::span<const Index> units{};  ///< Per drawn document. May be `no_index`.
    Thinning thinning{};
    /// Per unit: the sum of its documents, where the learner has only some of them.
    Rows sums{};
};

/// A device's codebook under either distance, and within that device's memory: a map that is too
/// large is built one band of rows at a time, each with the rows around it that its neighbourhood
/// reaches.
class Learner {
public:
    /// No grid will be larger than `largest`'s, and a grid that needs bands will reach no further.
    Learner(const Rows& documents, const Neighbourhood& largest, Distance distance, Device& device);

    /// Whether the device has room for such a learner.
    static bool fits(const DeviceRows::Shape& documents, const Neighbourhood& largest,
                     const Device& device);
    /// As `finish`, from `winners.sums` alone, of which the device holds one band at a time.
    static SparseCodebook from_sums(const Winners& winners, Distance distance, Device& device);

    /// The best units of the documents that `thinning` draws. Only `best` and `cosine` are set,
    /// and under Euclidean distance the latter is x . w - |w|^2 / 2.
    Matches search(const Winners& winners, const Attraction& attraction, Thinning thinning);
    /// The codebook with only the entries that matter. A larger map must drop more.
    SparseCodebook finish(const Winners& winners);

private:
    struct Band;

    Learner(std::size_t terms, std::size_t capacity, Distance distance, Device& device);

    [[nodiscard]] std::vector<Band> bands_of(const Neighbourhood& neighbourhood) const;
    /// Returns the scales of its units, and their offsets.
    std::pair<std::vector<float>, std::vector<float>> rebuild(const Winners& winners,
                                                              const Band& band);
    Matches search_band(const Winners& winners, const Band& band, const Attraction& attraction,
                        Thinning thinning, Buffer<float>& scores);

    Distance distance_;
    std::size_t terms_;
    std::size_t capacity_;  ///< In units.
    std::unique_ptr<Codebook> codebook_;
    Rows sums_;  ///< Those that the codebook last learnt from.
    bool sums_by_band_ = false;
};

}  // namespace lexatlas
