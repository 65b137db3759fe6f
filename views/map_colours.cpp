#include "views/map_colours.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "views/map_layout.hpp"
#include "views/map_views.hpp"

namespace lexatlas {
namespace {

/// Per region: those that it touches.
using Contacts = std::vector<std::set<Index>>;

Contacts contacts_of(const Grid& grid, std::span<const Index> regions, std::size_t count) {
    Contacts contacts(count);
    for (Index unit = 0; unit < grid.units(); ++unit) {
        for (const Index other : grid.neighbours(unit)) {
            if (regions[other] != regions[unit]) contacts[regions[unit]].insert(regions[other]);
        }
    }
    return contacts;
}

/// Smallest-last order (Matula and Beck 1983). On a planar map no region then comes after more than
/// five of its neighbours, so that six colours are enough.
std::vector<Index> colouring_order(Contacts contacts) {
    std::set<std::pair<std::size_t, Index>> by_degree;
    for (Index region = 0; region < contacts.size(); ++region)
        by_degree.emplace(contacts[region].size(), region);
    std::vector<Index> order;
    while (!by_degree.empty()) {
        const Index region = by_degree.extract(by_degree.begin()).value().second;
        for (const Index other : contacts[region]) {
            by_degree.erase({contacts[other].size(), other});
            contacts[other].erase(region);
            by_degree.emplace(contacts[other].size(), other);
        }
        order.push_back(region);
    }
    std::ranges::reverse(order);
    return order;
}

/// The four pairs of the palette that come closest under simulated colour blindness: blue with mint
/// and with cyan, mint with pink, and yellow with pear.
bool look_alike(Index a, Index b) {
    constexpr std::array<std::pair<Index, Index>, 4> pairs{{{0, 2}, {0, 5}, {2, 4}, {3, 6}}};
    return std::ranges::count(pairs, std::pair(std::min(a, b), std::max(a, b))) > 0;
}

/// Of the palette's free colours: an unused one, then the one least like those around, and then the
/// least used.
Index free_colour(const std::set<Index>& around, std::span<const Index> chosen) {
    std::vector<Index> free;
    for (Index colour = 0; colour < region_palette.size() || free.empty(); ++colour) {
        if (!around.contains(colour)) free.push_back(colour);
    }
    return std::ranges::min(free, {}, [&](Index colour) {
        const auto alike = [&](Index other) { return look_alike(colour, other); };
        const auto uses = std::ranges::count(chosen, colour);
        return std::tuple(uses > 0, std::ranges::count_if(around, alike), uses);
    });
}

/// Each round of the palette is darker than the last.
std::string colour_code(Index colour) {
    const auto [round, hue] = std::div(static_cast<int>(colour), int{region_palette.size()});
    const int rgb = std::stoi(std::string(region_palette.at(hue)).substr(1), nullptr, 16);
    const auto channel = [&, light = std::pow(round + 1, -0.35)](int shift) {
        return std::lround(light * ((rgb >> shift) & 0xff));
    };
    return fmt::format("#{:02x}{:02x}{:02x}", channel(16), channel(8), channel(0));
}

}  // namespace

std::vector<std::string> colour_regions(const Grid& grid, std::span<const Index> regions,
                                        std::size_t count, const StringList& kept) {
    const Contacts contacts = contacts_of(grid, regions, count);
    std::vector<Index> colours(count, no_index);
    for (Index region = 0; region < std::min(kept.size(), count); ++region)
        colours[region] = std::ranges::find(region_palette, kept[region]) - region_palette.begin();
    for (const Index region : colouring_order(contacts)) {
        if (region < kept.size()) continue;
        std::set<Index> around;
        for (const Index other : contacts[region]) around.insert(colours[other]);
        colours[region] = free_colour(around, colours);
    }
    std::vector<std::string> codes(count);
    std::ranges::transform(colours, codes.begin(), colour_code);
    for (Index region = 0; region < std::min(kept.size(), count); ++region)
        codes[region] = kept[region];
    return codes;
}

void colour_topics(Atlas& atlas, std::span<const StringList> kept) {
    const std::vector<Index> leaves = drawn_leaves(atlas);
    for (std::size_t level = 0; level < atlas.levels.size(); ++level) {
        std::vector<ClusterSummary>& topics = atlas.levels[level];
        const std::vector<std::string> colours =
            colour_regions(atlas.grid, regions_on(atlas.tree, level, leaves), topics.size(),
                           level < kept.size() ? kept[level] : StringList());
        for (Index id = 0; id < topics.size(); ++id) topics[id].colour = colours[id];
    }
}

}  // namespace lexatlas
