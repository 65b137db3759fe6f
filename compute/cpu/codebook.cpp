#include "compute/cpu/codebook.hpp"

#include "compute/cpu/simd.hpp"
#include "compute/cpu/spreader.hpp"
#include "compute/cpu/unit_scores.hpp"
#include "core/parallel.hpp"

namespace lexatlas::cpu {
namespace {

using simd::tile_units;

/// The weights are bfloat16, in tiles of terms x `tile_units`, and are not normalised: the lengths
/// of the units are applied to the finished dot products.
class CpuCodebook final : public Codebook {
public:
    CpuCodebook(const Rows& documents, std::size_t units)
        : owner_(documents),
          documents_(documents->host()),
          postings_(transpose(documents_)),
          tile_size_(documents_.width() * tile_units),
          tiles_(divide_up(units, tile_units) * tile_size_) {}

    void learn_from(const Rows& rows) override { postings_ = transpose(rows->host()); }

    void rebuild(std::span<const Index> drawn_winners, const Neighbourhood& neighbourhood,
                 Thinning thinning) override {
        std::vector<Index> winners(postings_.width(), no_index);
        for (Index i = 0; i < drawn_winners.size(); ++i)
            winners[thinning.document(i)] = drawn_winners[i];
        units_ = neighbourhood.units();
        const std::size_t padded = round_up(units_, tile_units);
        constexpr std::size_t bands = term_bands;
        std::vector<float> squares(bands * padded);
        parallel_tasks(bands, [&](std::size_t band) {
            Spreader spreader(neighbourhood);
            const std::size_t terms = postings_.rows();
            for (std::size_t term = terms * band / bands; term < terms * (band + 1) / bands;
                 ++term) {
                simd::store_weights(spreader.spread(postings_.row(term), winners), padded,
                                    &tiles_[term * tile_units], tile_size_,
                                    &squares[band * padded]);
            }
        });
        scales_.assign(padded, 0);
        for (std::size_t band = 0; band < bands; ++band) {
            simd::add_scaled(1, &squares[band * padded], padded, scales_.data());
        }
        for (float& scale : scales_) scale = scale > 0 ? 1 / std::sqrt(scale) : 0;
    }

    std::vector<float> rescale(std::span<const float> scales) override {
        std::vector<float> earlier(scales_.data(), scales_.data() + units_);
        std::ranges::copy(scales, scales_.begin());
        return earlier;
    }

    Matches best_units(const Attraction& attraction, Thinning thinning) override {
        const PaddedBonus bonus(attraction, units_, scales_.size());
        std::vector<simd::Leaders> leaders(thinning.count(documents_.rows()));
        // All threads work on one tile at a time, which then stays in the shared cache.
        for (std::size_t first = 0; first < units_; first += tile_units) {
            const Bfloat16* tile = &tiles_[first / tile_units * tile_size_];
            parallel_for(leaders.size(), [&](Index i) {
                if (!bonus.may_win(i, first) || is_empty(documents_, thinning.document(i))) return;
                const SparseRow document = documents_.row(thinning.document(i));
                std::array<float, tile_units> sums;  // NOLINT(*-member-init): written next.
                simd::tile_products(document, tile, sums.data());
                simd::offer_units(sums.data(), &scales_[first], bonus.of(i) + first, tile_units,
                                  first, leaders[i]);
            });
        }
        Matches matches(leaders.size());
        parallel_for(leaders.size(), [&](std::size_t d) { record(leaders[d], d, matches); });
        return matches;
    }

    SparseMatrix weights_above(float threshold) override {
        constexpr std::size_t band_terms = 512;
        const std::size_t terms = postings_.rows();
        std::vector<SparseMatrix> bands(divide_up(terms, band_terms));
        parallel_for(bands.size(), [&](std::size_t band) {
            for (std::size_t term = band * band_terms;
                 term < std::min((band + 1) * band_terms, terms); ++term) {
                append_weights(term, threshold, bands[band]);
            }
        });
        SparseMatrix weights = stack(bands);
        weights.width = units_;
        return weights;
    }

private:
    void append_weights(std::size_t term, float threshold, SparseMatrix& weights) const {
        for (std::size_t unit = 0; unit < units_; ++unit) {
            const float weight = from_bfloat16(
                tiles_[unit / tile_units * tile_size_ + term * tile_units + unit % tile_units]);
            if (std::abs(weight) * scales_[unit] >= threshold) weights.push(unit, weight);
        }
        weights.end_row();
    }

    Rows owner_;
    const Matrix& documents_;
    Matrix postings_;
    std::size_t tile_size_;
    Buffer<Bfloat16> tiles_;
    std::size_t units_ = 0;
    std::vector<float> scales_;
};

}  // namespace

std::unique_ptr<Codebook> make_codebook(const Rows& documents, std::size_t units) {
    return std::make_unique<CpuCodebook>(documents, units);
}

}  // namespace lexatlas::cpu
