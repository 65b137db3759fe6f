#pragma once

#include <functional>

#include "corpora/reader.hpp"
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
        Geometry geometry{};  ///< For given vectors.
        MapModel model;
        StringList labels{};
    };

    explicit TopicMap(Parts parts) : parts_(std::move(parts)) {}

    static TopicMap load(const ModelReader& file);
    void save(OutputFile& file) const;

    /// Hands the results to `sink` batch by batch, in order, and warns if the documents are unlike
    /// the map's. `vectors`, if not empty, names a file with a vector for each document.
    void place(const Input& input, const Path& vectors, const Sink& sink, Context& context) const;
    /// Replaces the labels of a batch by those of its documents' clusters.
    void label(DocumentBatch& batch, const std::string& source) const;

    /// Takes the clusters' labels from a CSV file that map.html has exported: `cluster,label,name`.
    void rename(const Path& names);

    [[nodiscard]] const Featurizer& featurizer() const { return parts_.featurizer; }
    [[nodiscard]] const Grid& grid() const { return parts_.model.grid(); }
    [[nodiscard]] const StringList& cluster_labels() const { return parts_.labels; }
    [[nodiscard]] Json describe() const;

private:
    /// The featurizer's rows, as the map sees them.
    [[nodiscard]] Rows points_of(const Rows& rows, const std::string& source) const;

    Parts parts_;
};

/// All rows of a file of vectors that is to have one for each document: as they are, or as a
/// featurizer sees them.
Rows read_vectors(const Path& path, const Featurizer* featurizer, Context& context);

/// Throws unless there are as many.
void require_a_vector_each(const Path& path, std::size_t vectors, std::size_t documents);

}  // namespace lexatlas
