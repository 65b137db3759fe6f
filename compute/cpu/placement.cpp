#include "compute/cpu/placement.hpp"

#include "compute/cpu/simd.hpp"
#include "compute/cpu/unit_scores.hpp"
#include "core/parallel.hpp"

namespace lexatlas::cpu {

UnitIndex::UnitIndex(std::shared_ptr<const SparseCodebook> codebook)
    : codebook_(std::move(codebook)), scales_(codebook_->scales) {
    const SparseMatrix& weights = codebook_->weights;
    scales_.resize(round_up(scales_.size(), simd::padding));
    Index count = 0;
    for (std::size_t term = 0; term < weights.rows(); ++term) {
        const bool common = weights.row(term).size() * simd::padding >= scales_.size();
        dense_rows_.push_back(common ? count++ : no_index);
    }
    dense_.resize(count * scales_.size());
    parallel_for(weights.rows(), [&](std::size_t term) {
        if (dense_rows_[term] == no_index) return;
        Bfloat16* dense = &dense_[dense_rows_[term] * scales_.size()];
        std::fill_n(dense, scales_.size(), 0);
        const SparseRow row = weights.row(term);
        for (std::size_t i = 0; i < row.size(); ++i) {
            dense[row.columns[i]] = to_bfloat16(row.values[i]);
        }
    });
}

void UnitIndex::add_products(const SparseRow& document, std::vector<float>& sums) const {
    for (std::size_t i = 0; i < document.size(); ++i) {
        const Index term = document.columns[i];
        const float value = cut_for_exact_product(document.values[i]);
        if (dense_rows_[term] != no_index) {
            simd::add_scaled_bfloat16(value, &dense_[dense_rows_[term] * sums.size()], sums.size(),
                                      sums.data());
            continue;
        }
        const SparseRow units = codebook_->weights.row(term);
        for (std::size_t k = 0; k < units.size(); ++k) {
            sums[units.columns[k]] += value * units.values[k];
        }
    }
}

Matches UnitIndex::place(const Matrix& documents, const Attraction& attraction) const {
    const PaddedBonus bonus(attraction, codebook_->scales.size(), scales_.size());
    Matches matches(documents.rows());
    parallel_ranges(documents.rows(), [&](std::size_t first, std::size_t last) {
        std::vector<float> sums(scales_.size());
        for (std::size_t d = first; d < last; ++d) {
            simd::Leaders leaders;
            if (!is_empty(documents, d)) {
                std::ranges::fill(sums, 0.0F);
                add_products(documents.row(d), sums);
                simd::offer_units(sums.data(), scales_.data(), bonus.of(d), sums.size(), 0,
                                  leaders);
            }
            record(leaders, d, matches);
        }
    });
    return matches;
}

}  // namespace lexatlas::cpu
