#include <fmt/format.h>

#include <algorithm>

#include "core/statistics.hpp"
#include "tokenize/clean/markup.hpp"
#include "tokenize/clean/quotes.hpp"
#include "views/map_views.hpp"
#include "views/text_table.hpp"

namespace lexatlas {
namespace {

/// The first words of a text or, of a mail, its subject.
std::string gist_of(std::string_view text) {
    if (const Message message = split_message(text); !message.subject.empty())
        text = message.subject;
    std::string scratch;
    std::string line = printable(trim(strip_markup(text, scratch)), 200);
    line.erase(
        std::ranges::unique(line, [](char a, char b) { return a == ' ' && b == ' '; }).begin(),
        line.end());
    return printable(line, 50);
}

}  // namespace

std::string cluster_table(const Atlas& atlas) {
    std::vector<TextRow> rows{{"cluster", "size", "share", "label", "for example"}};
    for (const ClusterSummary& cluster : atlas.clusters) {
        TextRow row{std::to_string(rows.size() - 1),
                    fmt::format("{}", fmt::group_digits(cluster.size)),
                    fmt::format("{:.1f}%", 100 * ratio(cluster.size, atlas.documents.size())),
                    cluster.label};
        if (!cluster.examples.empty()) {
            const std::string_view text = atlas.texts.text_of(cluster.examples.front());
            row.emplace_back(text.empty() ? atlas.documents.ids[cluster.examples.front()]
                                          : gist_of(text));
        }
        rows.push_back(std::move(row));
    }
    std::string text = text_table(rows, ">>><");
    const auto outliers = std::ranges::count_if(atlas.placements, &Placement::outlier);
    const auto unplaced =
        atlas.placements.size() - std::ranges::count_if(atlas.placements, &Placement::placed);
    if (outliers > 0 || unplaced > 0 || atlas.quality.agreement) text += '\n';
    if (outliers > 0)
        text += fmt::format("Flagged as fitting badly: {}\n", counted(outliers, "document"));
    if (unplaced > 0)
        text += fmt::format("Not placed, having no term: {}\n", counted(unplaced, "document"));
    if (const auto& agreement = atlas.quality.agreement) {
        text += fmt::format("Against the documents' own labels: NMI {:.3f}, purity {:.3f}\n",
                            agreement->nmi, agreement->purity);
    }
    return text;
}

}  // namespace lexatlas
