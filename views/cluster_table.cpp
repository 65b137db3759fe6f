#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/statistics.hpp"
#include "som/describe/terms.hpp"
#include "tokenize/clean/opening.hpp"
#include "views/map_views.hpp"
#include "views/text_table.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t most_lines = 60;
constexpr std::size_t line_width = 120;

/// A topic's place in the printed tree.
struct Line {
    std::size_t level;
    Index topic;
    std::size_t depth;
};

/// Adds a topic and what lies below it, down to level `last`. A topic that is not divided stands
/// once: as the cluster if it is one, and else on its first level.
void add_lines(const Atlas& atlas, Line line, std::size_t last, std::vector<Line>& lines) {
    const auto children_of = [&](const Line& parent) {
        std::vector<Index> children = atlas.tree.children(parent.level, parent.topic);
        std::erase_if(children, [&](Index child) {
            return parent.level == last || child >= atlas.levels[parent.level + 1].size() ||
                   atlas.levels[parent.level + 1][child].size == 0;
        });
        return children;
    };
    lines.push_back(line);
    std::vector<Index> children = children_of(line);
    for (; children.size() == 1; children = children_of(line)) {
        line = {.level = line.level + 1, .topic = children.front(), .depth = line.depth};
        if (line.level == atlas.tree.cluster_level()) lines.back() = line;
    }
    for (const Index child : children)
        add_lines(atlas, {.level = line.level + 1, .topic = child, .depth = line.depth + 1}, last,
                  lines);
}

/// The clusters under their broader topics, with as many finer levels as stay readable.
std::vector<Line> outline(const Atlas& atlas) {
    for (std::size_t last = atlas.levels.size() - 1;; --last) {
        std::vector<Line> lines;
        for (Index topic = 0; topic < atlas.levels.front().size(); ++topic) {
            if (atlas.levels.front()[topic].size > 0)
                add_lines(atlas, {.level = 0, .topic = topic, .depth = 0}, last, lines);
        }
        if (lines.size() <= most_lines || last == atlas.tree.cluster_level()) return lines;
    }
}

/// At most so many of a terminal's cells wide.
std::string shortened(std::string_view text, std::size_t width) {
    std::string whole = printable(text, 4 * width);
    if (width_of(whole) <= width) return whole;
    std::string_view start = whole;
    while (width_of(start) + 3 > width) start = first_bytes(start, start.size() - 1);
    return std::string(trim(start)) + "...";
}

/// The first terms that the label does not show, as many as fit.
std::string further_terms(const ClusterSummary& topic, std::size_t width) {
    const std::vector<std::string_view> words = split(topic.label, ' ');
    std::string terms;
    for (const std::string& term : topic.terms) {
        const auto shows_it = [&](std::string_view word) { return repeats(word, term); };
        const bool is_a_word = is_ascii(term) && term.find(' ') == npos;
        if (is_a_word ? std::ranges::any_of(words, shows_it) : topic.label.find(term) != npos)
            continue;
        const std::string longer = terms.empty() ? term : fmt::format("{}, {}", terms, term);
        if (!terms.empty() && width_of(longer) > width) break;
        terms = longer;
    }
    return shortened(terms, width);
}

std::string tree_table(const Atlas& atlas) {
    const std::vector<Line> lines = outline(atlas);
    std::vector<TextRow> rows{{"cluster", "size", "share", "label"}};
    for (const auto [level, id, depth] : lines) {
        const ClusterSummary& topic = atlas.levels[level][id];
        rows.push_back(
            {level == atlas.tree.cluster_level() ? std::to_string(id) : "",
             fmt::format("{}", fmt::group_digits(topic.size)),
             fmt::format("{:.1f}%", 100 * ratio(topic.size, atlas.documents.size())),
             std::string(2 * depth, ' ') + topic.label + (topic.mixed ? " (mixed)" : "")});
    }
    // The terms and the examples share what the other columns leave.
    constexpr std::size_t least_room = 50;
    std::size_t used = 2;
    for (std::size_t column = 0; column < rows.front().size(); ++column) {
        const auto width = [&](const TextRow& row) { return width_of(row[column]); };
        used += 2 + width(*std::ranges::max_element(rows, {}, width));
    }
    const std::size_t room = std::max(line_width, used + least_room) - used;
    const std::size_t for_terms = 2 * room / 5;
    rows.front().insert(rows.front().end(), {"terms", "for example"});
    for (std::size_t row = 1; const auto [level, id, depth] : lines) {
        const ClusterSummary& topic = atlas.levels[level][id];
        rows[row].push_back(further_terms(topic, for_terms));
        // With none, a broad topic stands out as a heading.
        if (level >= atlas.tree.cluster_level())
            rows[row].push_back(example_of(atlas, topic.examples, room - for_terms));
        ++row;
    }
    return text_table(rows, ">>><");
}

/// "Levels, from broad to fine: 4 topics, 21 clusters, 90 topics".
std::string levels_line(const Atlas& atlas) {
    std::vector<std::string> counts;
    counts.reserve(atlas.levels.size());
    for (std::size_t level = 0; level < atlas.levels.size(); ++level) {
        counts.push_back(counted(std::ranges::count_if(atlas.levels[level], &ClusterSummary::size),
                                 level == atlas.tree.cluster_level() ? "cluster" : "topic"));
    }
    return fmt::format("{}: {}\n", counts.size() > 1 ? "Levels, from broad to fine" : "One level",
                       fmt::join(counts, ", "));
}

}  // namespace

std::string example_of(const Atlas& atlas, std::span<const Index> examples, std::size_t width) {
    if (examples.empty()) return {};
    const std::string_view text = atlas.texts.text_of(examples.front());
    return text.empty() ? std::string(atlas.documents.ids[examples.front()])
                        : shortened(gist_of(text, 4 * width), width);
}

std::string cluster_table(const Atlas& atlas) {
    std::string text = tree_table(atlas) + '\n' + levels_line(atlas);
    if (std::ranges::any_of(atlas.clusters(), &ClusterSummary::mixed))
        text +=
            "A cluster marked (mixed) has documents with little in common, whatever its label\n";
    const auto outliers = std::ranges::count_if(atlas.placements, &Placement::outlier);
    const auto unplaced =
        atlas.placements.size() - std::ranges::count_if(atlas.placements, &Placement::placed);
    if (outliers > 0)
        text += fmt::format("Flagged as fitting badly: {}\n", counted(outliers, "document"));
    if (unplaced > 0)
        text += fmt::format("Not placed, having no term: {}\n", counted(unplaced, "document"));
    if (const auto& agreement = atlas.quality.agreement) {
        text += fmt::format("Against the documents' own labels: NMI {:.3f}, purity {:.3f}\n",
                            agreement->nmi, agreement->purity);
    }
    if (atlas.timeline) text += '\n' + trend_table(atlas);
    if (atlas.turnover) text += '\n' + change_table(atlas);
    return text;
}

}  // namespace lexatlas
