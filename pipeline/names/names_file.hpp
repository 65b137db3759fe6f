#pragma once

#include "core/error.hpp"
#include "som/atlas.hpp"

namespace lexatlas {

/// What a person has made of a map's topics. docs/naming.md has the format.
struct NamesFile {
    std::string source{};  ///< For messages.
    std::vector<Edit> edits{};
    bool stored = false;  ///< It is kept in a model, and the user has not asked for it now.

    /// Refuses a file that could suit no map.
    static NamesFile read(const Path& path);

    /// Row after row, for a model to keep.
    [[nodiscard]] StringList cells() const;
    static NamesFile of_cells(const StringList& cells, std::string source);
};

}  // namespace lexatlas
