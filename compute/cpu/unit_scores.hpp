#pragma once

#include <algorithm>
#include <vector>

#include "compute/cpu/simd.hpp"
#include "compute/ops/map_ops.hpp"

namespace lexatlas::cpu {

/// An attraction with its rows padded to `stride` by units that can never win.
class PaddedBonus {
public:
    PaddedBonus(const Attraction& attraction, std::size_t units, std::size_t stride)
        : groups_(attraction.groups), stride_(stride) {
        const std::size_t groups = std::max<std::size_t>(attraction.bonus.size() / units, 1);
        bonus_.assign(groups * stride, -INFINITY);
        for (std::size_t at = 0; at < groups * units; ++at) {
            bonus_[at / units * stride + at % units] =
                attraction.bonus.empty() ? 0 : attraction.bonus[at];
        }
        for (std::size_t group = 0; group < groups; ++group) {
            const auto own = std::span(bonus_).subspan(group * stride, stride);
            const float least = std::ranges::max(own) - attraction.spread;
            for (std::size_t first = 0; first < stride; first += simd::tile_units) {
                const auto tile = own.subspan(first, std::min(simd::tile_units, stride - first));
                contenders_.push_back(std::ranges::max(tile) > least);
            }
        }
    }

    [[nodiscard]] const float* of(std::size_t document) const {
        return &bonus_[group_of(document) * stride_];
    }
    /// Whether the document's best unit may be in the tile that starts at this one.
    [[nodiscard]] bool may_win(std::size_t document, std::size_t unit) const {
        return contenders_[group_of(document) * divide_up(stride_, simd::tile_units) +
                           unit / simd::tile_units];
    }

private:
    /// An empty document is in no group.
    [[nodiscard]] std::size_t group_of(std::size_t document) const {
        return groups_.empty() || groups_[document] == no_index ? 0 : groups_[document];
    }

    std::span<const Index> groups_;
    std::size_t stride_;
    std::vector<float> bonus_;
    std::vector<bool> contenders_;  ///< Groups x tiles.
};

/// A dense row of zeros is as empty as a sparse one with no entries.
inline bool is_empty(const Matrix& documents, std::size_t d) {
    const std::span<const float> values = documents.row(d).values;
    if (!documents.dense()) return values.empty();
    return std::ranges::all_of(values, [](float value) { return value == 0; });
}

inline void record(const simd::Leaders& leaders, std::size_t document, Matches& matches) {
    matches.best[document] = leaders.best;
    matches.second[document] = leaders.second;
    matches.cosine[document] = leaders.cosine;
}

}  // namespace lexatlas::cpu
