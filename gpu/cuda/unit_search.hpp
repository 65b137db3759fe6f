#pragma once

#include "compute/ops/arithmetic.hpp"
#include "compute/ops/map_ops.hpp"
#include "gpu/cuda/gpu.hpp"

namespace lexatlas::cuda {

/// A tile of a codebook is terms x this many units: one 16-byte load for each lane of a warp.
inline constexpr std::size_t tile_units = 256;

/// Finds the documents' two best units, as the tiles of a codebook are offered in order.
class UnitSearch {
public:
    UnitSearch(Gpu& gpu, const DeviceMatrix& documents, std::size_t units,
               const Attraction& attraction, Thinning thinning = {});

    /// `scales` holds one number for every unit of the map.
    void offer(const Bfloat16* tile, std::size_t first_unit, const float* scales);
    [[nodiscard]] Matches matches() const;

private:
    MatrixView documents_;
    Thinning thinning_;
    std::size_t count_;
    std::size_t units_;
    Array<Index> groups_;
    Array<float> bonus_;
    Array<float2> scores_;  ///< Of the best and the second.
    Array<Index> best_;
    Array<Index> second_;
    Array<float> cosine_;
};

/// A stored codebook on the GPU. It stays sparse, and is expanded one tile at a time.
class StoredCodebook {
public:
    StoredCodebook(Gpu& gpu, std::shared_ptr<const SparseCodebook> codebook);

    [[nodiscard]] Matches place(const Rows& documents, const Attraction& attraction) const;
    [[nodiscard]] const std::shared_ptr<const SparseCodebook>& codebook() const {
        return codebook_;
    }

private:
    Gpu& gpu_;
    std::shared_ptr<const SparseCodebook> codebook_;
    DeviceMatrix weights_;
    Array<float> scales_;
};

}  // namespace lexatlas::cuda
