#include "pipeline/names/map_labels.hpp"

#include <fmt/format.h>

#include "compute/context.hpp"
#include "core/statistics.hpp"

namespace lexatlas {
namespace {

/// Of the documents that have both a name and a label of their own.
MapLabels compare(const StringList& names, const StringList& own) {
    StringSet distinct_names;
    StringSet distinct_labels;
    std::vector<Index> named;
    StringList labels;
    std::size_t same = 0;
    for (std::size_t d = 0; d < own.size(); ++d) {
        if (names[d].empty() || own[d].empty()) continue;
        named.push_back(distinct_names.insert(ascii_lower(names[d])));
        labels.push_back(own[d]);
        const std::string lower = ascii_lower(own[d]);
        for (const std::string_view label : split(lower, label_separator)) {
            distinct_labels.insert(label);
            if (label == distinct_names[named.back()]) ++same;
        }
    }
    const std::optional<Agreement> overlap = agreement(named, labels);
    if (!overlap || distinct_labels.size() < 2) return {};
    // Names can be right or wrong only if they are meant as the labels' words.
    const std::size_t comparable = std::ranges::count_if(
        named, [&](Index name) { return distinct_labels.find(distinct_names[name]) != no_index; });
    const auto share =
        2 * comparable >= named.size() ? std::optional(ratio(same, named.size())) : std::nullopt;
    return {.facts = Json::Object{{"documents", named.size()},
                                  {"agreement", share},
                                  {"purity", overlap->purity},
                                  {"nmi", overlap->nmi}},
            .text = share ? fmt::format("The map's names agree with the input's own labels for "
                                        "{:.1f}% of {}; expect that accuracy\n",
                                        100 * *share, counted(named.size(), "document"))
                          : fmt::format("The map's topics agree with the input's own labels for "
                                        "{:.1f}% of {}, if each takes its commonest label\n",
                                        100 * overlap->purity, counted(named.size(), "document"))};
}

}  // namespace

MapLabels label_by_map(const std::shared_ptr<HeldDocuments>& documents, const std::string& source,
                       const TrainOptions& options, Context& context) {
    const TopicMap& map = *options.labels_from;
    const std::size_t level = map.naming().level_of(options.level);
    const std::vector<std::string> leaf_names = map.naming().leaf_names(level);
    StringList names;
    for (const Placement& at :
         map.placements_of(documents, source, options.features.meaning.vectors, context))
        names.push_back(at.leaf == no_index ? std::string_view() : leaf_names[at.leaf]);

    const StringList own = std::exchange(documents->records.labels, names);
    if (!own.bytes.empty()) {
        context.journal.warn(
            source + ": its own labels are not used; leave out --labels-from to learn them");
    }
    const MapLabels compared = compare(names, own);
    return {.facts = Json::Object{{"level", level}, {"own_labels", compared.facts}},
            .text = "That is not accuracy on true labels: the model repeats the map's mistakes\n" +
                    compared.text};
}

}  // namespace lexatlas
