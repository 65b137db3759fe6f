#pragma once

#include "pipeline/clustering.hpp"

namespace lexatlas {

/// As docs/map.schema.json describes it. `arrays` are the NumPy files beside it.
void write_map_json(const MappedCollection& mapped, std::span<const Path> arrays, OutputFile& file);

/// Whether a map.json is at `path`, and lists this among its arrays.
bool lists_array(const Path& path, const Path& array);

}  // namespace lexatlas
