#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "core/statistics.hpp"
#include "core/strings.hpp"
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
std::string cells(const Atlas& atlas, const Frame& frame, std::span<const Index> regions,
                  std::span<const ClusterSummary> clusters) {
    constexpr double shades = 5;
    std::vector<std::size_t> counts;
    counts.reserve(atlas.units.size());
    for (const UnitSummary& unit : atlas.units) counts.push_back(unit.count);
    const std::size_t full = std::max<std::size_t>(quantile(counts, 0.9), 1);
    std::map<std::pair<Index, double>, std::string> paths;
    for (Index unit = 0; unit < atlas.units.size(); ++unit) {
        const double shade =
            std::ceil(shades * std::sqrt(std::min(ratio(counts[unit], full), 1.0))) / shades;
        std::string& path = paths[{regions[unit], shade}];
        for (int k = 0; k < frame.sides(); ++k)
            (path += k == 0 ? 'M' : ' ') += frame.corner(unit, k);
        path += 'z';
    }
    std::string svg;
    for (const auto& [key, path] : paths) {
        svg += fmt::format("<path fill=\"{}\" opacity=\"{:.2f}\" d=\"{}\"/>\n",
                           clusters[key.first].colour, 0.5 + 0.5 * key.second, path);
    }
    return svg;
}

std::string borders(const Atlas& atlas, const Frame& frame, std::span<const Index> regions) {
    std::string path;
    for (Index unit = 0; unit < atlas.units.size(); ++unit) {
        for (const Index other : atlas.grid.neighbours(unit)) {
            if (other < unit || regions[other] == regions[unit] ||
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

/// A line of a label.
struct Lettering {
    std::string text;
    double size = 0;
    bool bold = false;
    Point centre{};

    [[nodiscard]] double width() const {
        return (bold ? 0.62 : 0.55) * size * static_cast<double>(width_of(text));
    }
    [[nodiscard]] double height() const { return 1.12 * size; }
    [[nodiscard]] bool overlaps(const Lettering& other) const {
        return 2 * std::abs(centre.x - other.centre.x) < width() + other.width() &&
               2 * std::abs(centre.y - other.centre.y) < height() + other.height() - 1;
    }
    [[nodiscard]] std::string svg() const {
        return fmt::format("<text x=\"{:.0f}\" y=\"{:.0f}\" font-size=\"{:.1f}\"{}>{}</text>\n",
                           centre.x, centre.y + 0.35 * size, size,
                           bold ? " font-weight=\"bold\"" : "", escape_markup(text));
    }
};

/// A label in short lines, one below the other around a point.
std::vector<Lettering> wrapped(std::string_view label, double size, Point centre) {
    constexpr std::size_t longest_line = 14;
    std::vector<Lettering> lines;
    for (const std::string_view word : split(label, ' ')) {
        if (!lines.empty() && width_of(lines.back().text) + width_of(word) < longest_line) {
            (lines.back().text += ' ') += word;
        } else {
            lines.push_back({.text = std::string(word), .size = size, .bold = true});
        }
    }
    for (double row = 0.5 - static_cast<double>(lines.size()) / 2; Lettering& line : lines)
        line.centre = {.x = centre.x, .y = centre.y + row++ * line.height()};
    return lines;
}

/// Adds the lines, moved inside the picture, unless one would cover another label.
bool letter(std::vector<Lettering> lines, const Frame& frame, std::vector<Lettering>& placed) {
    for (Lettering& line : lines) {
        const double room = line.width() / 2 + margin / 2;
        line.centre.x = std::max(std::min(line.centre.x, frame.size.x - room), room);
        const auto covered = [&](const Lettering& other) { return line.overlaps(other); };
        if (line.centre.y < line.size / 2 || line.centre.y > frame.size.y - line.size / 2 ||
            std::ranges::any_of(placed, covered))
            return false;
    }
    placed.insert(placed.end(), lines.begin(), lines.end());
    return true;
}

/// What stands under a label: that the cluster is a mixture, or two terms that the label lacks.
std::string caption_of(const ClusterSummary& cluster) {
    if (cluster.mixed) return "(mixed)";
    std::vector<std::string_view> terms;
    for (const std::string& term : cluster.terms) {
        if (terms.size() < 2 &&
            ascii_lower(cluster.label).find(ascii_lower(term)) == std::string::npos)
            terms.push_back(term);
    }
    return fmt::format("{}", fmt::join(terms, ", "));
}

/// The largest clusters have the first claim to room, and captions take what the labels leave.
std::string labels(std::span<const ClusterSummary> clusters, std::span<const Anchor> anchors,
                   const Frame& frame) {
    std::vector<Lettering> placed;
    std::vector<Lettering> captions;
    for (std::size_t c = 0; c < clusters.size(); ++c) {
        if (anchors[c].area == 0) continue;
        const double room = frame.scale * std::sqrt(anchors[c].area);
        const double size = std::clamp(room / 9, 10.0, 26.0);
        const Point at = frame.pixel(anchors[c].centre);
        for (const double nudge : {0.0, 0.7, -0.7, 1.4, -1.4}) {
            const Point nudged{.x = at.x, .y = at.y + nudge * size};
            if (!letter(wrapped(clusters[c].label, size, nudged), frame, placed)) continue;
            const Lettering caption{
                .text = caption_of(clusters[c]),
                .size = std::max(0.7 * size, 9.0),
                .centre = {.x = at.x, .y = placed.back().centre.y + 1.06 * size}};
            if (!caption.text.empty() && (clusters[c].mixed || caption.width() < room))
                captions.push_back(caption);
            break;
        }
    }
    for (const Lettering& caption : captions) letter({caption}, frame, placed);
    std::string svg;
    for (const Lettering& line : placed) svg += line.svg();
    return svg;
}

}  // namespace

std::string map_picture(const Atlas& atlas) {
    const Frame frame(atlas.grid);
    const std::size_t level = atlas.tree.cluster_level();
    const std::vector<ClusterSummary>& clusters = atlas.levels[level];
    const std::vector<Index> regions = regions_on(atlas.tree, level, drawn_leaves(atlas));
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}">)"
        "\n<title>{2} in {3}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{4}{5}"
        "<g font-family=\"Helvetica, Arial, sans-serif\" text-anchor=\"middle\" "
        "fill=\"#16202b\">\n{6}</g>\n</svg>\n",
        frame.size.x, frame.size.y, counted(atlas.documents.size(), "document"),
        counted(std::ranges::count_if(clusters, &ClusterSummary::size), "cluster"),
        cells(atlas, frame, regions, clusters), borders(atlas, frame, regions),
        labels(clusters, anchors_of(atlas.grid, regions, clusters.size()), frame));
}

}  // namespace lexatlas
