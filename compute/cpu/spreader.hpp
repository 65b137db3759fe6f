#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>
#include <vector>

#include "compute/cpu/simd.hpp"
#include "compute/ops/map_ops.hpp"

namespace lexatlas::cpu {

/// A codebook's terms are cut into so many bands, so that the units' lengths are summed in one
/// order on any threads and ranks.
inline constexpr std::size_t term_bands = 128;

/// Spreads one term's weight from the units that won it to their neighbours. It first goes along
/// the rows that were hit and then down the columns, so a rare term costs little.
class Spreader {
public:
    explicit Spreader(const Neighbourhood& neighbourhood)
        : grid_(neighbourhood),
          phases_(grid_.staggered ? 2 : 1),
          stride_(round_up(grid_.columns, simd::padding)),
          sums_(grid_.units()),
          hit_(round_up(grid_.units(), sizeof(std::uint64_t))),
          along_(grid_.rows * phases_ * stride_),
          row_was_hit_(grid_.rows),
          weights_(round_up(grid_.units(), simd::tile_units) + stride_),
          profiles_(2 * (grid_.columns + stride_ + 1)),
          column_(grid_.vertical.rbegin(), grid_.vertical.rend()) {
        column_.insert(column_.end(), grid_.vertical.begin() + 1, grid_.vertical.end());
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
            if (unit == no_index) continue;
            sums_[unit] += postings.values[i];
            hit_[unit] = 1;
        }
        // In the order that `learn_from` would give, so that shards change no bit.
        for (std::size_t first = 0; first < hit_.size(); first += sizeof(std::uint64_t)) {
            std::uint64_t eight = 0;
            std::memcpy(&eight, &hit_[first], sizeof eight);
            for (; eight != 0; eight &= eight - 1) {
                const Index unit = first + std::countr_zero(eight) / 8;
                hit_[unit] = 0;
                spread_along_row(unit, std::exchange(sums_[unit], 0.0F));
            }
        }
        std::ranges::fill(weights_, 0.0F);
        for (std::size_t y = 0; y < grid_.rows; ++y) {
            if (std::exchange(row_was_hit_[y], 0) != 0) spread_down_columns(y);
        }
        return weights_.data();
    }

private:
    /// Rows of either phase see this one shifted differently, so it is spread once for each.
    void spread_along_row(Index unit, float sum) {
        const std::size_t y = unit / static_cast<Index>(grid_.columns);
        const std::size_t x = unit - y * grid_.columns;
        row_was_hit_[y] = 1;
        for (std::size_t phase = 0; phase < phases_; ++phase) {
            const std::size_t own_phase = y & (phases_ - 1);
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
        const std::size_t first = y - std::min(y, reach);
        const std::size_t last = std::min(y + reach + 1, grid_.rows);
        // A row's padding lies over the next row, whose loads would wait for those stores.
        for (std::size_t to = first; to < std::min(first + 2, last); ++to) {
            simd::add_to_alternate_rows(std::span(column_).subspan(reach + to - y, last - to),
                                        along + (to & (phases_ - 1)) * stride_, stride_,
                                        &weights_[to * grid_.columns], grid_.columns);
        }
        std::fill_n(along, phases_ * stride_, 0.0F);
    }

    const Neighbourhood& grid_;
    std::size_t phases_;
    std::size_t stride_;
    std::vector<float> sums_;
    std::vector<std::uint8_t> hit_;
    std::vector<float> along_;
    std::vector<char> row_was_hit_;
    std::vector<float> weights_;
    std::vector<float> profiles_;
    std::vector<float> column_;  ///< The vertical taps, on both sides.
};

}  // namespace lexatlas::cpu
