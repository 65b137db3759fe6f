#pragma once

#include <deque>
#include <vector>

#include "core/output_file.hpp"

namespace lexatlas {

/// All the files of one job. In whichever order they are named, no output may replace an input or
/// another output.
class JobFiles {
public:
    /// An empty path is no file.
    void reads(const Path& path);
    /// The file lasts as long as this does.
    OutputFile& writes(const Path& path);
    /// The only kind that may be named as a spreadsheet or Parquet.
    OutputFile& writes_table(const Path& path);
    /// Null for an empty path.
    OutputFile* may_write(const Path& path) { return path.empty() ? nullptr : &writes(path); }

    [[nodiscard]] std::vector<Path> paths() const;

private:
    std::vector<Path> inputs_;
    std::deque<OutputFile> outputs_;
};

}  // namespace lexatlas
