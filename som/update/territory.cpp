#include "som/update/territory.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "som/map/regions.hpp"

namespace lexatlas {
namespace {

class Territory {
public:
    /// `dues` are the clusters' fair areas, in any measure.
    Territory(const Grid& grid, std::vector<Index> owners, std::vector<double> dues)
        : grid_(grid), owners_(std::move(owners)), dues_(std::move(dues)), areas_(dues_.size()) {
        const double total = std::accumulate(dues_.begin(), dues_.end(), 0.0);
        for (double& due : dues_) due *= static_cast<double>(grid.units()) / total;
        std::ranges::replace_if(owners_, [&](Index owner) { return dues_[owner] == 0; }, no_index);
        grid.fill_gaps(owners_);
        std::ranges::replace(owners_, no_index, std::ranges::max_element(dues_) - dues_.begin());
        for (const Index owner : owners_) ++areas_[owner];
    }

    [[nodiscard]] bool is_landless(Index cluster) const {
        return areas_[cluster] == 0 && dues_[cluster] > 0;
    }

    /// On a border, since from inside a region it would hollow that out.
    void found(Index cluster, std::span<const float> density) {
        std::vector<Index> sites = sequence(grid_.units());
        std::erase_if(sites, [&](Index unit) { return !is_on_border(unit) || !can_spare(unit); });
        if (!sites.empty())
            give(std::ranges::max(sites, {}, [&](Index unit) { return density[unit]; }), cluster);
    }

    /// Each cluster that is short of land takes the nearer of the units around it, from those who
    /// stay better off. Returns whether any did.
    bool press() {
        constexpr double short_of_land = 0.85;
        bool moved = false;
        const auto lands = members_of(owners_, dues_.size());
        for (Index cluster = 0; cluster < lands.size(); ++cluster) {
            if (lands[cluster].empty() || fill(cluster, 1) > short_of_land) continue;
            const std::vector<Index> around = frontier(cluster, lands[cluster]);
            std::size_t wanted = 1 + around.size() / 4;
            for (const Index unit : around) {
                if (wanted == 0 || fill(owners_[unit], -1) <= fill(cluster, 1) || !can_spare(unit))
                    continue;
                give(unit, cluster);
                --wanted;
                moved = true;
            }
        }
        return moved;
    }

    [[nodiscard]] const std::vector<Index>& owners() const { return owners_; }

private:
    /// The share of its due that it would have with so many more units.
    [[nodiscard]] double fill(Index cluster, int more) const {
        return (areas_[cluster] + more) / dues_[cluster];
    }

    void give(Index unit, Index cluster) {
        --areas_[std::exchange(owners_[unit], cluster)];
        ++areas_[cluster];
    }

    [[nodiscard]] std::vector<Index> own_neighbours(Index unit) const {
        std::vector<Index> own = grid_.neighbours(unit);
        std::erase_if(own, [&](Index other) { return owners_[other] != owners_[unit]; });
        return own;
    }

    [[nodiscard]] bool is_on_border(Index unit) const {
        return own_neighbours(unit).size() < (grid_.shape == GridShape::hex ? 6 : 8);
    }

    /// Whether its owner has other land, and the way around it stays open.
    [[nodiscard]] bool can_spare(Index unit) const {
        std::vector<Index> unreached = own_neighbours(unit);
        const auto beside = [&](Index other) { return grid_.share_a_side(unit, other); };
        const auto first = std::ranges::find_if(unreached, beside);
        if (first == unreached.end()) return areas_[owners_[unit]] > 1;
        for (std::vector<Index> reached{*first}; !reached.empty();) {
            const Index from = reached.back();
            reached.pop_back();
            std::erase(unreached, from);
            std::ranges::copy_if(unreached, std::back_inserter(reached),
                                 [&](Index other) { return grid_.share_a_side(from, other); });
        }
        return std::ranges::none_of(unreached, beside);
    }

    /// Others' units beside this land, nearest to its middle first.
    [[nodiscard]] std::vector<Index> frontier(Index cluster, std::span<const Index> land) const {
        Point middle;
        std::vector<Index> around;
        for (const Index unit : land) {
            middle.x += grid_.centre(unit).x / static_cast<double>(land.size());
            middle.y += grid_.centre(unit).y / static_cast<double>(land.size());
            if (owners_[unit] != cluster) continue;
            std::ranges::copy_if(
                grid_.neighbours(unit), std::back_inserter(around), [&](Index other) {
                    return owners_[other] != cluster && grid_.share_a_side(unit, other);
                });
        }
        std::ranges::sort(around, {}, [&](Index unit) {
            const Point at = grid_.centre(unit);
            return std::pair(std::hypot(at.x - middle.x, at.y - middle.y), unit);
        });
        around.erase(std::ranges::unique(around).begin(), around.end());
        return around;
    }

    const Grid& grid_;
    std::vector<Index> owners_;
    std::vector<double> dues_;
    std::vector<int> areas_;
};

}  // namespace

std::vector<Index> move_borders(const Grid& grid, std::vector<Index> owners, std::size_t count,
                                std::span<const Index> clusters, std::span<const Index> units) {
    const std::vector<std::vector<Index>> members = members_of(clusters, count);
    std::vector<double> dues(count);
    for (Index c = 0; c < count; ++c) dues[c] = area_for(members[c].size());
    Territory territory(grid, std::move(owners), std::move(dues));
    for (Index c = 0; c < count; ++c) {
        if (territory.is_landless(c)) territory.found(c, density_of(grid, members[c], units));
    }
    while (territory.press()) {
    }
    return territory.owners();
}

void move_within_borders(const Grid& grid, std::span<const Index> owners, std::size_t count,
                         Index first_new, std::span<const Index> clusters, std::span<Index> units) {
    const std::vector<std::vector<Index>> lands = members_of(owners, count);
    const std::vector<std::vector<Index>> members = members_of(clusters, count);
    parallel_for(count, [&](std::size_t c) {
        if (lands[c].empty()) return;
        std::vector<Index> nearest(grid.units(), no_index);
        for (const Index unit : lands[c]) nearest[unit] = unit;
        grid.fill_gaps(nearest);
        Random random(c);
        for (const Index d : members[c]) {
            units[d] = c >= first_new || units[d] == no_index
                           ? lands[c][random.below(lands[c].size())]
                           : nearest[units[d]];
        }
    });
}

}  // namespace lexatlas
