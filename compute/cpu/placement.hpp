#pragma once

#include "compute/ops/arithmetic.hpp"
#include "compute/ops/map_ops.hpp"

namespace lexatlas::cpu {

/// Finds documents' units on a stored codebook. A term that many units keep gets a dense row, for
/// SIMD; the others scatter.
class UnitIndex {
public:
    explicit UnitIndex(std::shared_ptr<const SparseCodebook> codebook);

    [[nodiscard]] Matches place(const Matrix& documents, const Attraction& attraction) const;
    [[nodiscard]] const std::shared_ptr<const SparseCodebook>& codebook() const {
        return codebook_;
    }

private:
    void add_products(const SparseRow& document, std::vector<float>& sums) const;

    std::shared_ptr<const SparseCodebook> codebook_;
    std::vector<float> scales_;      ///< Padded.
    std::vector<Index> dense_rows_;  ///< Per term: its row in `dense_`, or `no_index`.
    Buffer<Bfloat16> dense_;
};

}  // namespace lexatlas::cpu
