#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "core/file.hpp"

namespace lexatlas {

/// A file that appears whole, at `commit`, or not at all. Devices, pipes and "-" (standard
/// output) are written in place.
class OutputFile {
public:
    /// Checks that the path can be written and is none of `inputs`, and changes nothing yet.
    /// Missing folders are made at the first write.
    explicit OutputFile(Path path, std::span<const Path> inputs = {});
    OutputFile(const OutputFile&) = delete;
    OutputFile(OutputFile&&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    OutputFile& operator=(OutputFile&&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);
    /// Writes items 0 to `count`, in order, while all threads format them.
    void write_items(std::size_t count,
                     const std::function<void(std::size_t, std::string&)>& append_item);
    void commit();

    [[nodiscard]] const Path& path() const { return path_; }
    [[nodiscard]] bool is_in_place() const { return target_.empty(); }

private:
    void open();

    Path path_;
    Path target_;  ///< What is replaced: `path_` with links followed. Empty if written in place.
    Path temporary_;
    Descriptor file_;
};

}  // namespace lexatlas
