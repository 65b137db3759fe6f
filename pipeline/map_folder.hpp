#pragma once

#include "core/job_files.hpp"
#include "pipeline/clustering.hpp"
#include "pipeline/map_files/exported_tables.hpp"

namespace lexatlas {

/// The files that `cluster` and `update` write. None is replaced until all have been written.
class MapFolder {
public:
    /// Checks that they can be written, before any work is done. The first so many kept fields are
    /// those that a user has asked for, which get a table.
    MapFolder(const Path& folder, JobFiles& files, std::size_t fields = 0);

    [[nodiscard]] bool holds_a_map() const { return exists(model_.path()); }
    void also_write(ExportedTables tables) { exported_.emplace(std::move(tables)); }

    /// What an earlier map left there and this one lacks is removed.
    void write(const MappedCollection& mapped) const;

private:
    /// Of the files that only some maps have, those that the folder's present map wrote.
    [[nodiscard]] std::vector<const OutputFile*> earlier_extras() const;

    std::size_t field_count_;
    OutputFile& json_;
    OutputFile& documents_;
    OutputFile& clusters_;
    OutputFile& topics_;
    OutputFile& model_;
    OutputFile& page_;
    OutputFile& picture_;
    OutputFile& timeline_;
    OutputFile& trends_;
    OutputFile& changes_;
    OutputFile& fields_;
    OutputFile& dense_codebook_;
    OutputFile& sparse_codebook_;
    OutputFile& umatrix_;
    std::optional<ExportedTables> exported_;
};

}  // namespace lexatlas
