#pragma once

#include "core/job_files.hpp"
#include "pipeline/clustering.hpp"

namespace lexatlas {

/// A map's tables once more, in a format that has types, and with the input's columns.
class ExportedTables {
public:
    /// `extension` is such as ".xlsx". Unless `input` keeps some fields, it is read again for all
    /// of them, if the map may show its text.
    ExportedTables(const Path& folder, const std::string& extension, Input input, bool with_text,
                   JobFiles& files, Context& context);

    /// Returns the files, which are left to be committed.
    [[nodiscard]] std::vector<OutputFile*> write(const MappedCollection& mapped) const;

private:
    void write_documents(const MappedCollection& mapped) const;

    Input input_;
    bool with_text_;
    Context& context_;
    OutputFile& documents_;
    OutputFile& clusters_;
    OutputFile& topics_;
    OutputFile& timeline_;
    OutputFile& trends_;
    OutputFile& changes_;
    OutputFile& fields_;
};

}  // namespace lexatlas
