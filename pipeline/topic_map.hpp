#pragma once

#include <functional>

#include "corpora/reader.hpp"
#include "features/encoder/projection.hpp"
#include "features/featurizer.hpp"
#include "som/map/geometry.hpp"
#include "som/map_model.hpp"

namespace lexatlas {

struct Context;

/// A finished map, on which new documents can be placed.
class TopicMap {
public:
    static constexpr std::string_view kind = "map";
    using Sink = std::function<void(const Records&, const Placements&)>;

    struct Parts {
        Featurizer featurizer{};
        Geometry geometry{};      ///< For given vectors.
        Projection projection{};  ///< For meaning.
        MapModel model;
        std::vector<StringList> labels{};  ///< Per level.
    };

    explicit TopicMap(Parts parts) : parts_(std::move(parts)) {}

    static TopicMap load(const ModelReader& file);
    void save(OutputFile& file) const;

    /// Hands the results to `sink` batch by batch, in order, and warns if the documents are unlike
    /// the map's. `given` may say where the encoder is now, or have a vector for each document.
    void place(const Input& input, const MeaningOptions& given, const Sink& sink,
               Context& context) const;
    /// Replaces the labels of a batch by those of its documents' clusters. Any thread may
    /// call it, for a map with no meaning.
    void label(DocumentBatch& batch, const std::string& source) const;
    /// The label of each document's cluster, on any map.
    [[nodiscard]] StringList labels_of(const Input& input, const MeaningOptions& given,
                                       Context& context) const;

    /// Takes the clusters' labels from a CSV file that map.html has exported: `cluster,label,name`.
    void rename(const Path& names);

    [[nodiscard]] const Featurizer& featurizer() const { return parts_.featurizer; }
    [[nodiscard]] const TopicTree& tree() const { return parts_.model.tree(); }
    [[nodiscard]] const Grid& grid() const { return parts_.model.grid(); }
    [[nodiscard]] const StringList& cluster_labels() const {
        return parts_.labels[tree().cluster_level()];
    }
    [[nodiscard]] Json describe() const;

private:
    /// Gets the documents' records, their points, and their clusters.
    using Judge = std::function<void(const Records&, const Rows&, std::span<const Index>)>;

    void judge(Reader& reader, const MeaningOptions& given, const Judge& take,
               Context& context) const;
    /// The featurizer's rows, as the map sees them.
    [[nodiscard]] Rows points_of(const Rows& rows, const std::string& source) const;

    Parts parts_;
};

}  // namespace lexatlas
