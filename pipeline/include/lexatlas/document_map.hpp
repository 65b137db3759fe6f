#pragma once

#include <memory>

#include "lexatlas/documents.hpp"
#include "lexatlas/settings.hpp"

namespace lexatlas {

/// Where documents lie on a map. One with no known term has -1 for its cluster and unit.
struct Places {
    std::vector<std::int32_t> clusters{};  ///< From 0, the largest first.
    std::vector<std::int32_t> units{};     ///< y * columns + x
    std::vector<float> fits{};             ///< The cosine to the unit.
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

    [[nodiscard]] Places place(const Documents& documents, const RunSettings& run = {}) const;

    /// Of the documents that it was built from.
    [[nodiscard]] Places places() const;
    /// By cluster.
    [[nodiscard]] std::vector<std::string> names() const;
    [[nodiscard]] std::size_t columns() const;
    [[nodiscard]] std::size_t rows() const;

private:
    struct State;
    std::shared_ptr<const State> state_;

    DocumentMap() = default;
};

}  // namespace lexatlas
