#include "pipeline/map_files/change_tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/names.hpp"
#include "tokenize/clean/opening.hpp"

namespace lexatlas {

TableWriter write_timeline(const Atlas& atlas, OutputFile& file) {
    using enum CellType;
    const Timeline& timeline = atlas.timeline.value();
    const std::vector<double> totals = period_totals(atlas.trends);
    const std::vector<const Trend*> trends = largest_first(atlas.trends);
    TableWriter table(file, {{"period"},
                             {"cluster", integer},
                             {"label"},
                             {"size", integer},
                             {"share", real},
                             {"incomplete"}});
    table.write(totals.size(), [&](std::size_t period, TableRows& rows) {
        for (const Trend* trend : trends) {
            rows.text(timeline.periods[period])
                .number(trend->cluster)
                .text(trend->name)
                .number(trend->sizes[period])
                .number(ratio(trend->sizes[period], totals[period]))
                .text(timeline.is_complete(period) ? "" : "yes")
                .end();
        }
    });
    return table;
}

TableWriter write_trends(const Atlas& atlas, OutputFile& file) {
    using enum CellType;
    TableWriter table(file, {{"cluster", integer},
                             {"label"},
                             {"growth_rank", integer},
                             {"trend"},
                             {"since"},
                             {"size_since", integer},
                             {"share_since", real},
                             {"share_before", real},
                             {"burst_rank", integer},
                             {"burst"},
                             {"peak"},
                             {"size_at_peak", integer},
                             {"share_at_peak", real},
                             {"share_otherwise", real}});
    const auto add = [&](const Episode& episode, std::string_view verdict, TableRows& row) {
        row.number(static_cast<double>(episode.rank))
            .text(verdict)
            .text(atlas.timeline.value().periods[episode.first])
            .number(episode.within.count)
            .number(episode.within.value())
            .number(episode.outside.value());
    };
    table.write(atlas.trends.size(), [&](std::size_t t, TableRows& row) {
        const Trend& trend = atlas.trends[t];
        row.number(trend.cluster).text(trend.name);
        add(trend.growth, trend.direction(), row);
        add(trend.burst, trend.burst.stands_out ? "yes" : "", row);
        row.end();
    });
    return table;
}

TableWriter write_changes(const Atlas& atlas, OutputFile& file) {
    using enum CellType;
    constexpr std::size_t longest_example = 200;
    TableWriter table(file, {{"cluster", integer},
                             {"label"},
                             {"change"},
                             {"status"},
                             {"previous_size", integer},
                             {"size", integer},
                             {"previous_share", real},
                             {"share", real},
                             {"came", integer},
                             {"expected", integer},
                             {"left", integer},
                             {"examples"},
                             {"for_example"}});
    table.write(atlas.changes.size(), [&](std::size_t c, TableRows& row) {
        const Change& change = atlas.changes[c];
        std::vector<std::string_view> ids;
        ids.reserve(change.examples.size());
        for (const Index d : change.examples) ids.push_back(atlas.documents.ids[d]);
        row.number(change.cluster)
            .text(change.name)
            .text(name_of(change.kind))
            .text(change.status())
            .number(change.before.count)
            .number(change.now.count)
            .number(change.before.value())
            .number(change.now.value())
            .number(static_cast<double>(change.arrived))
            .number(std::round(change.expected))
            .number(static_cast<double>(change.departed))
            .text(fmt::format("{}", fmt::join(ids, ", ")))
            .text(ids.empty()
                      ? ""
                      : gist_of(atlas.texts.text_of(change.examples.front()), longest_example))
            .end();
    });
    return table;
}

}  // namespace lexatlas
