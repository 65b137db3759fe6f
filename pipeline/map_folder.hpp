#pragma once

#include "core/output_file.hpp"
#include "pipeline/topic_map.hpp"

namespace lexatlas {

/// The files that `cluster` writes. None is replaced until all have been written.
class MapFolder {
public:
    /// Checks that they can be written, before any work is done.
    MapFolder(const Path& folder, std::span<const Path> inputs);

    void write(const Atlas& atlas);

private:
    OutputFile json_;
    OutputFile documents_;
    OutputFile clusters_;
    OutputFile model_;
};

/// The clusters with their sizes and terms, for a terminal.
std::string cluster_table(const Atlas& atlas);

}  // namespace lexatlas
