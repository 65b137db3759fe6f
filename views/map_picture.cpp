#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "core/statistics.hpp"
#include "views/map_layout.hpp"
#include "views/map_views.hpp"
#include "views/pages.hpp"
#include "views/text_table.hpp"

namespace lexatlas {
namespace {

constexpr double longest_side = 1000;
constexpr double margin = 16;

/// From steps of the grid to pixels.
struct Frame {
    Grid grid;
    double scale = 0;
    Point size{};

    explicit Frame(const Grid& shown) : grid(shown) {
        const Point last = grid.centre(grid.units() - 1);
        const Point steps{.x = static_cast<double>(grid.columns) + (hexagonal() ? 0.5 : 0),
                          .y = last.y + (hexagonal() ? 1.16 : 1)};
        scale = longest_side / std::max(steps.x, steps.y);
        size = {.x = steps.x * scale + 2 * margin, .y = steps.y * scale + 2 * margin};
    }
    [[nodiscard]] bool hexagonal() const { return grid.shape == GridShape::hex; }
    [[nodiscard]] Point pixel(Point at) const {
        return {.x = margin + (at.x + 0.5) * scale,
                .y = margin + (at.y + (hexagonal() ? 0.58 : 0.5)) * scale};
    }
    /// A corner of a cell. Side k lies between corners k and k + 1, and side 0 faces right.
    [[nodiscard]] std::string corner(Index unit, double k) const {
        const double angle = (k - 0.5) * 2 * std::numbers::pi / sides();
        const double radius = scale / 2 / std::cos(std::numbers::pi / sides());
        const Point centre = pixel(grid.centre(unit));
        return fmt::format("{:.1f} {:.1f}", centre.x + radius * std::cos(angle),
                           centre.y + radius * std::sin(angle));
    }
    [[nodiscard]] int sides() const { return hexagonal() ? 6 : 4; }
};

/// One path for each cluster and shade. Fuller units are darker.
std::string cells(const Atlas& atlas, const Frame& frame, const MapLayout& layout) {
    constexpr double shades = 5;
    std::vector<std::size_t> counts;
    counts.reserve(atlas.units.size());
    for (const UnitSummary& unit : atlas.units) counts.push_back(unit.count);
    const std::size_t full = std::max<std::size_t>(quantile(counts, 0.9), 1);
    std::map<std::pair<Index, double>, std::string> paths;
    for (Index unit = 0; unit < atlas.units.size(); ++unit) {
        const double shade =
            std::ceil(shades * std::sqrt(std::min(ratio(counts[unit], full), 1.0))) / shades;
        std::string& path = paths[{atlas.units[layout.drawn_as[unit]].cluster, shade}];
        for (int k = 0; k < frame.sides(); ++k)
            (path += k == 0 ? 'M' : ' ') += frame.corner(unit, k);
        path += 'z';
    }
    std::string svg;
    for (const auto& [key, path] : paths) {
        svg += fmt::format("<path fill=\"{}\" opacity=\"{:.2f}\" d=\"{}\"/>\n",
                           layout.regions[key.first].colour, 0.25 + 0.75 * key.second, path);
    }
    return svg;
}

std::string borders(const Atlas& atlas, const Frame& frame, const MapLayout& layout) {
    const auto region = [&](Index unit) { return atlas.units[layout.drawn_as[unit]].cluster; };
    std::string path;
    for (Index unit = 0; unit < atlas.units.size(); ++unit) {
        for (const Index other : atlas.grid.neighbours(unit)) {
            if (other < unit || region(other) == region(unit) ||
                atlas.grid.distance(unit, other) > 1.1)
                continue;
            const Point from = atlas.grid.centre(unit);
            const Point to = atlas.grid.centre(other);
            const double side =
                std::atan2(to.y - from.y, to.x - from.x) * frame.sides() / (2 * std::numbers::pi);
            path += fmt::format("M{} {}", frame.corner(unit, side), frame.corner(unit, side + 1));
        }
    }
    return fmt::format(
        "<path fill=\"none\" stroke=\"white\" stroke-width=\"{:.1f}\" stroke-linecap=\"round\" "
        "d=\"{}\"/>\n",
        std::min(frame.scale / 4, 5.0), path);
}

struct Box {
    Point centre;
    Point half;

    [[nodiscard]] bool overlaps(const Box& other) const {
        return std::abs(centre.x - other.centre.x) < half.x + other.half.x &&
               std::abs(centre.y - other.centre.y) < half.y + other.half.y;
    }
};

/// One phrase a line, the first in bold. A label that would cover another loses lines.
std::string label(const ClusterSummary& cluster, const Anchor& anchor, const Frame& frame,
                  std::vector<Box>& taken) {
    std::vector<std::string_view> lines = split(cluster.label, ',');
    const double size = std::clamp(frame.scale * std::sqrt(anchor.area) / 9, 10.0, 26.0);
    for (; !lines.empty() && anchor.area > 0; lines.pop_back()) {
        Box box{.centre = frame.pixel(anchor.centre),
                .half = {.x = 0, .y = 0.58 * size * static_cast<double>(lines.size())}};
        for (const std::string_view line : lines)
            box.half.x = std::max(box.half.x, 0.28 * size * static_cast<double>(width_of(line)));
        box.centre = {.x = std::max(std::min(box.centre.x, frame.size.x - box.half.x - margin),
                                    box.half.x + margin),
                      .y = std::max(std::min(box.centre.y, frame.size.y - box.half.y - margin),
                                    box.half.y + margin)};
        if (std::ranges::any_of(taken, [&](const Box& other) { return box.overlaps(other); }))
            continue;
        taken.push_back(box);
        std::string svg;
        for (double y = box.centre.y - box.half.y + 0.9 * size;
             const std::string_view line : lines) {
            svg +=
                fmt::format("<text x=\"{:.0f}\" y=\"{:.0f}\" font-size=\"{:.1f}\"{}>{}</text>\n",
                            box.centre.x, y, svg.empty() ? size : 0.85 * size,
                            svg.empty() ? " font-weight=\"bold\"" : "", escape_markup(trim(line)));
            y += 1.1 * size;
        }
        return svg;
    }
    return {};
}

}  // namespace

std::string map_picture(const Atlas& atlas) {
    const Frame frame(atlas.grid);
    const MapLayout layout = lay_out(atlas);
    const std::vector<RegionLayout>& regions = layout.regions;
    std::string labels;
    std::vector<Box> taken;
    for (std::size_t c = 0; c < regions.size(); ++c)
        labels += label(atlas.clusters[c], regions[c].anchor, frame, taken);
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}">)"
        "\n<title>{2} in {3}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{4}{5}"
        "<g font-family=\"Helvetica, Arial, sans-serif\" text-anchor=\"middle\" "
        "fill=\"#16202b\">\n{6}</g>\n</svg>\n",
        frame.size.x, frame.size.y, counted(atlas.documents.size(), "document"),
        counted(regions.size(), "cluster"), cells(atlas, frame, layout),
        borders(atlas, frame, layout), labels);
}

}  // namespace lexatlas
