#pragma once

#include "compute/ops/map_ops.hpp"
#include "gpu/opencl/gpu.hpp"

namespace lexatlas::opencl {

/// Finds the two best units of each drawn document, from one tile of a codebook after another.
class UnitSearch {
public:
    UnitSearch(Gpu& gpu, const DeviceMatrix& documents, std::size_t units,
               const Attraction& attraction, Thinning thinning);

    /// Tile number `tile` of `weights` holds the units from `first_unit` on. They start from 0.
    void offer(const Array<Bfloat16>& weights, std::size_t terms, std::size_t tile,
               Index first_unit, const Array<float>& scales) const;
    [[nodiscard]] Matches matches() const;

private:
    /// As in kernels/search.cl.
    struct Leaders {
        float best_score;
        float second_score;
        Index best;
        Index second;
        float cosine;
    };

    Gpu& gpu_;
    const DeviceMatrix& documents_;
    Index units_;
    Thinning thinning_;
    Array<Index> groups_;
    Array<float> bonus_;
    Array<Leaders> leaders_;
};

/// A sparse codebook on the device. Each tile is made dense just before it is searched.
class StoredCodebook {
public:
    StoredCodebook(Gpu& gpu, std::shared_ptr<const SparseCodebook> source);

    [[nodiscard]] const std::shared_ptr<const SparseCodebook>& source() const { return source_; }
    [[nodiscard]] Matches place(const Rows& documents, const Attraction& attraction) const;

private:
    Gpu& gpu_;
    std::shared_ptr<const SparseCodebook> source_;
    DeviceMatrix weights_;
    Array<float> scales_;
};

}  // namespace lexatlas::opencl
