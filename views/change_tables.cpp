#include <fmt/format.h>

#include "core/names.hpp"
#include "views/map_views.hpp"
#include "views/text_table.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t most_rows = 20;

std::string grouped(double count) {
    return fmt::format("{}", fmt::group_digits(std::lround(count)));
}

std::string percent(Share share) {
    return fmt::format("{:.1f}%", 100 * share.value());
}

/// The header and the first rows, and a line for the rest.
std::string first_rows(std::vector<TextRow> rows, std::string_view alignments,
                       std::string_view file) {
    const std::size_t more = std::max(rows.size(), most_rows + 1) - (most_rows + 1);
    rows.resize(rows.size() - more);
    return text_table(rows, alignments) +
           (more == 0 ? "" : fmt::format("and {} more, in {}\n", more, file));
}

}  // namespace

std::string change_table(const Atlas& atlas) {
    const auto& [is_old, previous_documents] = atlas.turnover.value();
    const std::size_t stayed = std::ranges::count(is_old, true);
    const std::string opening = fmt::format(
        "Since the earlier map, {} came and {} left", counted(is_old.size() - stayed, "document"),
        fmt::group_digits(std::max(previous_documents, stayed) - stayed));
    std::vector<TextRow> rows{
        {"change", "cluster", "before", "now", "came", "expected", "label", "for example"}};
    for (const Change& change : atlas.changes) {
        if (change.kind == ChangeKind::steady) continue;
        const bool is_new = change.kind == ChangeKind::fresh;
        rows.push_back({std::string(name_of(change.kind)), std::to_string(change.cluster),
                        is_new ? "" : grouped(change.before.count), grouped(change.now.count),
                        grouped(static_cast<double>(change.arrived)),
                        is_new ? "" : grouped(change.expected), printable(change.name),
                        example_of(atlas, change.examples, 44)});
    }
    if (rows.size() == 1) return opening + ". No cluster changed by more than chance\n";
    return opening + ". By share of the collection:\n" +
           first_rows(std::move(rows), "<>>>>><", "changes.csv");
}

std::string trend_table(const Atlas& atlas) {
    const Timeline& timeline = atlas.timeline.value();
    std::vector<TextRow> rows{{"trend", "cluster", "when", "size", "share", "otherwise", "label"}};
    for (const auto& [kind, trend, episode] : findings_of(atlas.trends)) {
        rows.push_back({std::string(kind), std::to_string(trend->cluster),
                        (kind == "burst" ? "in " : "since ") + timeline.periods[episode->first],
                        grouped(episode->within.count), percent(episode->within),
                        percent(episode->outside), printable(trend->name)});
    }
    const std::string opening =
        fmt::format("By {}, from {} to {}{}", timeline.step, timeline.periods.front(),
                    timeline.periods.back(), timeline.ends_early ? " (unfinished)" : "");
    if (rows.size() == 1) return opening + ", no cluster's share moves by more than chance\n";
    return opening + ":\n" + first_rows(std::move(rows), "<><>>><", "trends.csv");
}

}  // namespace lexatlas
