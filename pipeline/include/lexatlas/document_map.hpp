#pragma once

#include <memory>
#include <optional>

#include "lexatlas/documents.hpp"
#include "lexatlas/settings.hpp"

namespace lexatlas {

/// Where documents lie on a map. One with no known term has -1 for its cluster, leaf and unit.
struct Places {
    std::vector<std::int32_t> clusters{};  ///< From 0, the largest first unless the map is updated.
    std::vector<std::int32_t> units{};     ///< y * columns + x
    std::vector<float> fits{};             ///< The cosine to the unit.
    std::vector<std::int32_t> leaves{};    ///< The topics on the last level.
};

/// A typical document of a topic.
struct MapExample {
    std::size_t document = 0;  ///< Its place in the input, from 0.
    std::string id{};
    std::string text{};  ///< Its opening, unless the map holds no text.
};

/// A topic on one level of a map. Its id is its place there.
struct MapTopic {
    std::int32_t parent = -1;  ///< On the level above.
    std::string label{};       ///< As it was found.
    std::string name{};        ///< From a names file, else the label.
    bool split = false;

    // A loaded map has none of these.
    std::size_t size = 0;
    std::vector<std::string> terms{};
    bool mixed = false;  ///< Its documents have little in common.
    std::vector<MapExample> examples{};
};

/// A row of changes.csv.
struct MapChange {
    std::int32_t cluster = 0;
    std::string label{};
    std::string change{};  ///< "new", "grew", "shrank", "gone" or "steady".
    std::string status{};  ///< "new", "kept" or "gone".
    std::size_t previous_size = 0;
    std::size_t size = 0;
    std::size_t came = 0;
    double expected = 0;  ///< To come, by its earlier share.
    std::size_t left = 0;
    std::vector<std::size_t> examples{};  ///< Places among the documents, from 0.
};

/// A cluster's share of the documents in some periods, and in the others.
struct MapEpisode {
    std::size_t rank = 0;  ///< From 1.
    bool stands_out = false;
    std::string period{};  ///< The first.
    std::size_t size = 0;
    double share = 0;
    double share_otherwise = 0;
};

/// A row of trends.csv, with the cluster's curve.
struct MapTrend {
    std::int32_t cluster = 0;
    std::string label{};
    std::string trend{};  ///< "rising", "falling" or empty.
    MapEpisode growth{};
    MapEpisode burst{};
    std::vector<std::size_t> sizes{};  ///< Per period.
};

struct MapPeriod {
    std::string start{};
    bool incomplete = false;
};

/// A map of a collection's topics: what `lexatlas cluster` makes.
class [[gnu::visibility("default")]] DocumentMap {
public:
    /// Labels never shape the map. They colour its page.
    static DocumentMap build(const Documents& documents, const MapSettings& settings = {},
                             const RunSettings& run = {});
    /// From map.model, or the folder that holds it. It can place documents, and has none itself.
    static DocumentMap load(const std::filesystem::path& path);
    /// Writes the model alone.
    void save(const std::filesystem::path& path) const;
    /// Writes all that the command does: the page, the tables and the model. It needs documents.
    void write_folder(const std::filesystem::path& folder) const;

    /// This map with a names file's names, splits and moves, in place of any that it has. Documents
    /// that were given in memory have the ids 1, 2, 3...
    [[nodiscard]] DocumentMap renamed(const std::filesystem::path& names) const;

    /// This map with a name for each cluster, in place of its `names`. Its other edits stay.
    [[nodiscard]] DocumentMap with_names(const std::vector<std::string>& names) const;

    /// What `lexatlas update` makes of this map. `documents` are the collection as it is now, old
    /// ones and new.
    [[nodiscard]] DocumentMap update(const Documents& documents,
                                     const UpdateSettings& settings = {},
                                     const RunSettings& run = {}) const;
    /// Of a map that `update` has made.
    [[nodiscard]] std::vector<MapChange> changes() const;
    /// Of a map whose documents have times: by growth,
    [[nodiscard]] std::vector<MapTrend> trends() const;
    /// over these.
    [[nodiscard]] std::vector<MapPeriod> periods() const;

    [[nodiscard]] Places place(const Documents& documents, const RunSettings& run = {}) const;

    /// Of the documents that it was built from.
    [[nodiscard]] Places places() const;
    [[nodiscard]] std::vector<std::string> ids() const;
    /// By cluster.
    [[nodiscard]] std::vector<std::string> names() const;
    /// Those that its documents must have, if any.
    [[nodiscard]] std::vector<std::string> feature_fields() const;
    [[nodiscard]] std::size_t columns() const;
    [[nodiscard]] std::size_t rows() const;

    /// From broad to fine.
    [[nodiscard]] std::vector<std::vector<MapTopic>> levels() const;
    [[nodiscard]] std::size_t cluster_level() const;
    /// By leaf: the id of its topic on a level, which by default is the clusters',
    [[nodiscard]] std::vector<std::int32_t> leaf_topics(
        std::optional<std::size_t> level = {}) const;
    /// and its name there, with merges and splits.
    [[nodiscard]] std::vector<std::string> leaf_names(std::optional<std::size_t> level = {}) const;

    /// Of a map of vectors, in their own units: a row for each unit,
    [[nodiscard]] Vectors codebook() const;
    /// and its mean Euclidean distance to the units that it touches.
    [[nodiscard]] std::vector<float> umatrix() const;

private:
    struct State;
    std::shared_ptr<const State> state_;

    DocumentMap() = default;
};

}  // namespace lexatlas
