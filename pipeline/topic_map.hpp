#pragma once

#include <functional>

#include "corpora/reader.hpp"
#include "features/encoder/projection.hpp"
#include "features/featurizer.hpp"
#include "pipeline/map_memory.hpp"
#include "pipeline/names/naming.hpp"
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

    explicit TopicMap(Parts parts) : parts_(std::move(parts)), naming_(tree(), parts_.labels) {}

    static TopicMap load(const ModelReader& file);
    void save(OutputFile& file) const;

    /// Hands the results to `sink` batch by batch, in order, and warns if the documents are unlike
    /// the map's. `given` may say where the encoder is now, or have a vector for each document.
    void place(const Input& input, const MeaningOptions& given, const Sink& sink,
               Context& context) const;
    /// For documents in memory, which came from `source`. `vectors` are as `--vectors` gives them.
    [[nodiscard]] Placements placements_of(const std::shared_ptr<const HeldDocuments>& documents,
                                           const std::string& source, const Input& vectors,
                                           Context& context) const;

    /// Warns as `place` does.
    void watch_for_drift(const Placements& placements, const std::string& source,
                         Journal& journal) const;
    /// The featurizer's rows, as the map sees them.
    [[nodiscard]] Rows points_of(const Rows& rows, const std::string& source) const;

    void remember(MapMemory memory) { memory_ = std::move(memory); }
    /// Notes where its own documents are now.
    void enter(const Placements& placements) { memory_.enter(placements); }
    /// Takes a file's names and moves in place of any that it has, or throws and stays as it is.
    void rename(const NamesFile& file);
    /// Makes those moves, as `place` does.
    void move(const StringList& ids, Placements& placements, Journal& journal) const;

    [[nodiscard]] const Parts& parts() const { return parts_; }
    [[nodiscard]] const MapMemory& memory() const { return memory_; }
    [[nodiscard]] const Naming& naming() const { return naming_; }
    [[nodiscard]] const Geometry& geometry() const { return parts_.geometry; }
    [[nodiscard]] const SparseCodebook& codebook() const { return parts_.model.codebook(); }
    [[nodiscard]] const Featurizer& featurizer() const { return parts_.featurizer; }
    [[nodiscard]] const TopicTree& tree() const { return parts_.model.tree(); }
    [[nodiscard]] const Grid& grid() const { return parts_.model.grid(); }
    [[nodiscard]] std::vector<std::string> cluster_names() const;
    [[nodiscard]] Json describe() const;

private:
    /// Gets the documents' records, their points, and their clusters.
    using Judge = std::function<void(const Records&, const Rows&, std::span<const Index>)>;

    void judge(Reader& reader, const MeaningOptions& given, const Judge& take,
               Context& context) const;

    Parts parts_;
    Naming naming_;
    MapMemory memory_;
    Moves moves_;
};

}  // namespace lexatlas
