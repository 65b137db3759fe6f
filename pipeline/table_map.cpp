#include "pipeline/table_map.hpp"

#include <fmt/format.h>

#include "core/statistics.hpp"

namespace lexatlas {
namespace {

/// A text's vector has length 1, but only about this much of its variance lies between topics. The
/// rest is its own wording, which the fields must not be measured against.
constexpr double variance_beside_words = 0.15;

/// Per set of rows: each column's mean.
DenseMatrix means_of(const Matrix& rows, std::span<const std::vector<Index>> sets) {
    DenseMatrix means = dense_copy(sum_rows(rows, sets), rows.width());
    for (std::size_t s = 0; s < sets.size(); ++s) {
        for (float& value : means.row(s)) value = static_cast<float>(ratio(value, sets[s].size()));
    }
    return means;
}

/// Such as "high age" and "plan=basic", the most telling first. A category must be most documents'.
std::vector<std::string> traits_of(std::span<const float> topic, std::span<const float> all,
                                   const FeatureFields& fields) {
    constexpr double least_difference = 0.25;
    std::vector<std::pair<double, std::string>> traits;
    for (std::size_t c = 0; const FeatureField& field : fields.fields()) {
        for (const std::size_t first = c; c < first + field.width(); ++c) {
            const double difference = topic[c] - all[c];
            const std::string& name = fields.column_names()[c];
            if (field.numeric && c == first) {
                traits.emplace_back(std::abs(difference),
                                    (difference > 0 ? "high " : "low ") + name);
            } else if (topic[c] > 0.5) {
                traits.emplace_back(2 * difference, name);
            }
        }
    }
    std::ranges::stable_sort(traits, std::greater{});
    std::vector<std::string> names;
    for (auto& [difference, name] : traits) {
        if (difference >= least_difference) names.push_back(std::move(name));
    }
    return names;
}

/// Two traits, or more where those are taken, and failing that the topic's number too.
std::string label_of(std::span<const std::string> traits, const std::string& numbered,
                     StringSet& taken) {
    constexpr std::size_t most = 3;
    std::string label;
    for (std::size_t i = 0; i < std::min(traits.size(), most); ++i) {
        (label += i == 0 ? "" : ", ") += traits[i];
        if ((i > 0 || traits.size() == 1) && taken.find(label) == no_index) break;
    }
    if (label.empty()) return numbered;
    if (taken.find(label) != no_index) label += fmt::format(" ({})", numbered);
    taken.insert(label);
    return label;
}

}  // namespace

void TableMap::adapt(const Reader& reader, ClusterOptions& options) {
    if (reader.feature_fields().empty()) return;
    if (options.features.meaning.wanted()) {
        throw UsageError(
            "a map has either meaning or feature fields; leave out --feature-fields, or --meaning "
            "and --vectors");
    }
    std::swap(plan_.scale, options.scale);
    if (reader.has_text()) {
        plan_.variance = variance_beside_words;
    } else {
        options.map.distance = Distance::euclidean;
    }
}

GivenVectors TableMap::fit(const Reader& reader, Collection& collection, Journal& journal) {
    FittedFields fitted = fit_fields(reader, collection.records, plan_, journal).value();
    journal.note("fields: " + fitted.fields.describe());
    fields_ = std::move(fitted.fields);
    const Features features{.sparse = reader.has_text() ? collection.vectors : nullptr,
                            .dense = host_rows(std::move(fitted.rows))};
    return {.name = reader.name(), .rows = features.joined()};
}

void TableMap::complete(const Collection& collection, Featurizer& featurizer) const {
    if (!fields_) return;
    featurizer = {collection.vectorizer ? Featurizer(*collection.vectorizer) : Featurizer(),
                  *fields_};
}

void label_by_fields(const FeatureFields& fields, std::span<const StringList> kept, Atlas& atlas) {
    const Placements& placements = atlas.placements;
    const Matrix rows = fields.apply(atlas.documents.cells);
    const TopicTree& tree = atlas.tree;
    const DenseMatrix all = means_of(rows, std::vector(1, sequence(placements.size())));
    // A topic that is not divided has one label on several levels. The clusters choose first.
    std::map<std::string, std::string> renamed;
    StringSet taken;
    for (const StringList& level : kept) {
        for (const std::string& label : level.items()) taken.insert(renamed[label] = label);
    }
    std::vector<Index> levels = sequence(tree.levels());
    std::swap(levels.front(), levels[tree.cluster_level()]);
    for (const Index level : levels) {
        std::vector<std::vector<Index>> members(tree.topics(level));
        for (Index d = 0; d < placements.size(); ++d) {
            if (placements[d].placed())
                members[tree.topic_of(placements[d].leaf, level)].push_back(d);
        }
        const DenseMatrix means = means_of(rows, members);
        for (Index id = 0; id < members.size(); ++id) {
            if (members[id].empty()) continue;
            std::string& label = atlas.levels[level][id].label;
            std::string& better = renamed[label];
            if (better.empty())
                better = label_of(traits_of(means.row(id), all.row(0), fields), label, taken);
            label = better;
        }
    }
}

}  // namespace lexatlas
