#pragma once

#include <functional>

#include "corpora/documents.hpp"
#include "corpora/options.hpp"
#include "features/vectorizer.hpp"
#include "som/labels.hpp"
#include "som/quality.hpp"
#include "som/units.hpp"

namespace lexatlas {

/// A finished map, on which new documents can be placed.
class TopicMap {
public:
    static constexpr std::string_view kind = "map";
    using Sink = std::function<void(const Records&, const Placements&)>;

    /// A map of given vectors has no vectorizer.
    TopicMap(std::optional<Vectorizer> vectorizer, MapModel model, StringList cluster_labels);

    static TopicMap load(const ModelReader& file);
    void save(OutputFile& file) const;

    /// Hands the results to `sink` batch by batch, in order.
    void place(const Input& input, const Sink& sink, Context& context) const;

    [[nodiscard]] const Grid& grid() const { return model_.grid(); }
    [[nodiscard]] const StringList& cluster_labels() const { return cluster_labels_; }
    [[nodiscard]] Json describe() const;

private:
    std::optional<Vectorizer> vectorizer_;
    MapModel model_;
    StringList cluster_labels_;
};

/// A map with the documents that it was made from.
struct Atlas {
    TopicMap map;
    Records documents;
    std::vector<std::string> kept_fields;
    Placements placements;
    std::vector<ClusterSummary> clusters;
    std::vector<UnitSummary> units;
    MapQuality quality;
};

struct ClusterOptions {
    FeatureOptions features{};
    MapOptions map{};
};

/// Labels in the input are never used to cluster, only to measure the result.
Atlas cluster(const Input& input, const ClusterOptions& options, Context& context);

}  // namespace lexatlas
