#include "compute/cpu/codebook.hpp"

#include "compute/cpu/simd.hpp"
#include "compute/cpu/unit_scores.hpp"
#include "core/parallel.hpp"

namespace lexatlas::cpu {
namespace {

using simd::tile_units;

/// Spreads one term's weight from the units that won it to their neighbours. It first goes along
/// the rows that were hit and then down the columns, so a rare term costs little.
class Spreader {
public:
    explicit Spreader(const Neighbourhood& neighbourhood)
        : grid_(neighbourhood),
          phases_(grid_.staggered ? 2 : 1),
          stride_(round_up(grid_.columns, simd::padding)),
          sums_(grid_.units()),
          along_(grid_.rows * phases_ * stride_),
          row_was_hit_(grid_.rows),
          weights_(round_up(grid_.units(), tile_units) + stride_),
          profiles_(2 * (grid_.columns + stride_ + 1)) {
        // profiles_[odd][columns + k] is the tap at 2k - odd half steps.
        for (std::size_t at = 0; at < profiles_.size(); ++at) {
            const std::size_t length = profiles_.size() / 2;
            const auto k = static_cast<long>(at % length) - static_cast<long>(grid_.columns);
            const std::size_t tap = std::abs(2 * k - static_cast<long>(at / length));
            profiles_[at] = tap < grid_.horizontal.size() ? grid_.horizontal[tap] : 0;
        }
    }

    /// The term's weight in every unit, padded with zeros to whole tiles.
    const float* spread(const SparseRow& postings, std::span<const Index> winners) {
        for (std::size_t i = 0; i < postings.size(); ++i) {
            const Index unit = winners[postings.columns[i]];
            if (unit == no_index || postings.values[i] == 0) continue;
            if (sums_[unit] == 0) hit_.push_back(unit);
            sums_[unit] += postings.values[i];
        }
        // In the order that `learn_from` would give, so that shards change no bit.
        std::ranges::sort(hit_);
        for (const Index unit : hit_) spread_along_row(unit, std::exchange(sums_[unit], 0.0F));
        hit_.clear();
        std::ranges::fill(weights_, 0.0F);
        for (std::size_t y = 0; y < grid_.rows; ++y) {
            if (std::exchange(row_was_hit_[y], 0) != 0) spread_down_columns(y);
        }
        return weights_.data();
    }

private:
    /// Rows of either phase see this one shifted differently, so it is spread once for each.
    void spread_along_row(Index unit, float sum) {
        const std::size_t x = unit % grid_.columns;
        const std::size_t y = unit / grid_.columns;
        row_was_hit_[y] = 1;
        for (std::size_t phase = 0; phase < phases_; ++phase) {
            const std::size_t own_phase = y % phases_;
            const float* profile = &profiles_[(phase != own_phase ? profiles_.size() / 2 : 0) +
                                              grid_.columns - x + (phase > own_phase ? 1 : 0)];
            simd::add_scaled(sum, profile, stride_, &along_[(y * phases_ + phase) * stride_]);
        }
    }

    void spread_down_columns(std::size_t y) {
        float* const along = &along_[y * phases_ * stride_];
        for (std::size_t phase = 0; phase < phases_; ++phase) {
            std::fill(along + phase * stride_ + grid_.columns, along + (phase + 1) * stride_, 0.0F);
        }
        const std::size_t reach = grid_.vertical.size() - 1;
        for (std::size_t to = y - std::min(y, reach); to < std::min(y + reach + 1, grid_.rows);
             ++to) {
            simd::add_scaled(grid_.vertical[std::max(y, to) - std::min(y, to)],
                             along + to % phases_ * stride_, stride_,
                             &weights_[to * grid_.columns]);
        }
        std::fill_n(along, phases_ * stride_, 0.0F);
    }

    const Neighbourhood& grid_;
    std::size_t phases_;
    std::size_t stride_;
    std::vector<float> sums_;
    std::vector<Index> hit_;
    std::vector<float> along_;
    std::vector<char> row_was_hit_;
    std::vector<float> weights_;
    std::vector<float> profiles_;
};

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
        // A fixed number of bands, so that the lengths are summed in one order on any threads.
        constexpr std::size_t bands = 128;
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
                if (is_empty(documents_, thinning.document(i))) return;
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
