#include "som/map/regions.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace lexatlas {
namespace {

/// A topic's wish: a place, and an area in proportion to its siblings'.
struct Claim {
    Point site{};
    double area = 0;
};

/// The weighted mean of some points, and their root mean square distance from it.
class Spread {
public:
    void add(Point point, double weight = 1) {
        sum_ = {.x = sum_.x + weight * point.x, .y = sum_.y + weight * point.y};
        squares_ += weight * (point.x * point.x + point.y * point.y);
        weight_ += weight;
    }
    [[nodiscard]] double weight() const { return weight_; }
    [[nodiscard]] Point mean() const { return {.x = sum_.x / weight_, .y = sum_.y / weight_}; }
    [[nodiscard]] double radius() const {
        return std::sqrt(
            std::max(squares_ / weight_ - std::pow(std::hypot(mean().x, mean().y), 2), 1e-6));
    }

private:
    Point sum_;
    double squares_ = 0;
    double weight_ = 0;
};

template <class Key>
using LeastFirst =
    std::priority_queue<std::pair<Key, Index>, std::vector<std::pair<Key, Index>>, std::greater<>>;

/// A connected set of units, to be shared out.
class Land {
public:
    Land(const Grid& grid, std::span<const Index> units) : neighbours_(units.size()) {
        for (Index place = 0; place < units.size(); ++place) {
            centres_.push_back(grid.centre(units[place]));
            for (const Index other : grid.neighbours(units[place])) {
                const auto found = std::ranges::lower_bound(units, other);
                if (found != units.end() && *found == other &&
                    grid.share_a_side(units[place], other))
                    neighbours_[place].push_back(found - units.begin());
            }
        }
    }

    /// Per unit: the claim that gets it. Sites move to the middle of what they got, which rounds
    /// the regions and frees those that were hemmed in (Lloyd 1982).
    [[nodiscard]] std::vector<Index> divide(std::vector<Claim> claims) const {
        constexpr int rounds = 8;
        claims.resize(std::min(claims.size(), centres_.size()));
        bring_within(claims);
        for (int round = 1;; ++round) {
            std::vector<Index> owners = grow(claims);
            if (round == rounds) return owners;
            std::vector<Spread> regions(claims.size());
            for (Index place = 0; place < owners.size(); ++place)
                regions[owners[place]].add(centres_[place]);
            for (Index c = 0; c < claims.size(); ++c) claims[c].site = regions[c].mean();
        }
    }

private:
    /// Keeps the sites' order, and gives them about the land's middle and extent.
    void bring_within(std::vector<Claim>& claims) const {
        Spread land;
        Spread sites;
        for (const Point centre : centres_) land.add(centre);
        for (const Claim& claim : claims) sites.add(claim.site, claim.area);
        const double scale = 0.85 * land.radius() / sites.radius();
        for (Claim& claim : claims) {
            claim.site = {.x = land.mean().x + scale * (claim.site.x - sites.mean().x),
                          .y = land.mean().y + scale * (claim.site.y - sites.mean().y)};
        }
    }

    /// The claim that has the least of its due takes the free unit on its border that is nearest to
    /// its site, until none is free.
    [[nodiscard]] std::vector<Index> grow(std::span<const Claim> claims) const {
        std::vector<Index> owners(centres_.size(), no_index);
        std::vector<LeastFirst<double>> borders(claims.size());
        LeastFirst<double> turns;
        const auto remoteness = [&](Index c, Index place) {
            const double across = centres_[place].x - claims[c].site.x;
            const double down = centres_[place].y - claims[c].site.y;
            return owners[place] == no_index ? across * across + down * down : INFINITY;
        };
        const auto take = [&](Index c, Index place, double filled) {
            owners[place] = c;
            for (const Index next : neighbours_[place]) {
                if (owners[next] == no_index) borders[c].emplace(remoteness(c, next), next);
            }
            turns.emplace(filled + 1 / claims[c].area, c);
        };
        const std::vector<Index> places = sequence(owners.size());
        for (Index c = 0; c < claims.size(); ++c)
            take(c, std::ranges::min(places, {}, [&](Index place) { return remoteness(c, place); }),
                 0);
        while (!turns.empty()) {
            const auto [filled, c] = turns.top();
            turns.pop();
            while (!borders[c].empty() && owners[borders[c].top().second] != no_index)
                borders[c].pop();
            if (!borders[c].empty()) take(c, borders[c].top().second, filled);
        }
        return owners;
    }

    std::vector<Point> centres_;
    std::vector<std::vector<Index>> neighbours_;
};

/// A leaf's site is where its documents are densest. One with no documents claims nothing.
std::vector<Claim> claims_of_leaves(const Grid& grid, std::size_t count,
                                    std::span<const Index> leaves, std::span<const Index> units) {
    const std::vector<std::vector<Index>> members = members_of(leaves, count);
    std::vector<Claim> claims(count);
    parallel_for(count, [&](std::size_t leaf) {
        const std::vector<float> density = density_of(grid, members[leaf], units);
        claims[leaf] = {.site = grid.centre(std::ranges::max_element(density) - density.begin()),
                        .area = area_for(members[leaf].size())};
    });
    return claims;
}

}  // namespace

double area_for(std::size_t documents) {
    return std::pow(documents, 0.8);
}

std::vector<float> density_of(const Grid& grid, std::span<const Index> documents,
                              std::span<const Index> units) {
    std::vector<float> hits(grid.units());
    for (const Index d : documents) {
        if (units[d] != no_index) ++hits[units[d]];
    }
    return blur(grid.neighbourhood(1 + std::sqrt(grid.units()) / 20), hits);
}

std::vector<Index> grow_regions(const Grid& grid, const TopicTree& tree,
                                std::span<const Index> leaves, std::span<const Index> units) {
    const std::vector<Claim> of_leaves = claims_of_leaves(grid, tree.leaves(), leaves, units);
    std::vector<Index> owners(grid.units(), 0);
    for (std::size_t level = 0; level < tree.levels(); ++level) {
        std::vector<Spread> topics(tree.topics(level));
        for (Index leaf = 0; leaf < of_leaves.size(); ++leaf)
            topics[tree.topic_of(leaf, level)].add(of_leaves[leaf].site, of_leaves[leaf].area);
        const auto lands = members_of(owners, level == 0 ? 1 : tree.topics(level - 1));
        parallel_for(lands.size(), [&](std::size_t parent) {
            if (lands[parent].empty()) return;
            std::vector<Index> children =
                level == 0 ? sequence(topics.size()) : tree.children(level - 1, parent);
            std::erase_if(children, [&](Index child) { return topics[child].weight() == 0; });
            if (children.empty()) return;
            std::vector<Claim> claims;
            claims.reserve(children.size());
            for (const Index child : children)
                claims.push_back({.site = topics[child].mean(), .area = topics[child].weight()});
            const std::vector<Index> shares = Land(grid, lands[parent]).divide(std::move(claims));
            for (Index place = 0; place < shares.size(); ++place)
                owners[lands[parent][place]] = children[shares[place]];
        });
    }
    return owners;
}

}  // namespace lexatlas
