#pragma once

#include "core/job_files.hpp"
#include "pipeline/clustering.hpp"

namespace lexatlas {

/// The files that `cluster` writes. None is replaced until all have been written.
class MapFolder {
public:
    /// Checks that they can be written, before any work is done.
    MapFolder(const Path& folder, JobFiles& files);

    /// A timeline that an earlier map left there is removed, if this one has none.
    void write(const MappedCollection& mapped) const;

private:
    OutputFile& json_;
    OutputFile& documents_;
    OutputFile& clusters_;
    OutputFile& model_;
    OutputFile& page_;
    OutputFile& picture_;
    OutputFile& timeline_;
};

}  // namespace lexatlas
