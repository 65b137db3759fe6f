#pragma once

#include "compute/ops/map_ops.hpp"
#include "gpu/common/matrix.hpp"

namespace lexatlas::gpu {

/// A codebook is bfloat16, in tiles of terms x this many units: 16 bytes for each of 32 lanes. Its
/// units are not normalised: their scales are applied to the finished dot products.
inline constexpr std::size_t tile_units = 256;

/// Finds the two best units of each drawn document, as the tiles of a codebook are offered in
/// order.
class UnitSearch {
public:
    UnitSearch(Runtime& gpu, const DeviceMatrix& documents, const Array<float>& scales,
               std::size_t units, const Attraction& attraction, Thinning thinning)
        : gpu_(gpu),
          documents_(documents),
          scales_(scales),
          units_(units),
          thinning_(thinning),
          groups_(gpu, attraction.groups),
          bonus_(gpu, attraction.bonus),
          best_(gpu, thinning.count(documents.rows())),
          second_(gpu, best_.size()),
          cosine_(zeros<float>(gpu, best_.size())),
          scores_(gpu, 2 * best_.size()) {
        best_.fill(no_index);
        second_.fill(no_index);
    }

    /// The back end's launch. The tile at `weights[start]` holds the units from `first_unit` on.
    void offer(const Array<Bfloat16>& weights, std::size_t start, Index first_unit);

    [[nodiscard]] Matches matches() const {
        Matches matches;
        matches.best = best_.download();
        matches.second = second_.download();
        matches.cosine = cosine_.download();
        return matches;
    }

private:
    Runtime& gpu_;
    const DeviceMatrix& documents_;
    const Array<float>& scales_;
    Index units_;
    Thinning thinning_;
    Array<Index> groups_;
    Array<float> bonus_;
    Array<Index> best_;
    Array<Index> second_;
    Array<float> cosine_;
    Array<float> scores_;  ///< Of each document's best and second.
};

/// A stored codebook on the device. It stays sparse, and is expanded one tile at a time.
class StoredCodebook {
public:
    StoredCodebook(Runtime& gpu, std::shared_ptr<const SparseCodebook> source)
        : gpu_(gpu),
          source_(std::move(source)),
          weights_(gpu, source_->weights),
          scales_(gpu, source_->scales) {}

    [[nodiscard]] const std::shared_ptr<const SparseCodebook>& source() const { return source_; }

    Matches place(const Rows& rows, const Attraction& attraction) {
        const SharedMatrix documents = resident(gpu_, rows);
        const Array<Bfloat16> tile(gpu_, weights_.rows() * tile_units);
        UnitSearch search(gpu_, *documents, scales_, scales_.size(), attraction, {});
        for (Index first = 0; first < scales_.size(); first += tile_units) {
            tile.fill(0);
            expand(first, tile);
            search.offer(tile, 0, first);
        }
        return search.matches();
    }

private:
    /// The back end's launch: writes the weights from `first_unit` on into a tile of zeros.
    void expand(Index first_unit, const Array<Bfloat16>& tile);

    Runtime& gpu_;
    std::shared_ptr<const SparseCodebook> source_;
    DeviceMatrix weights_;
    Array<float> scales_;
};

}  // namespace lexatlas::gpu
