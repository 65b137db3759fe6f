#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/file.hpp"

namespace lexatlas {

/// A file that appears whole, at `commit`, or not at all. Devices, pipes and "-" (standard
/// output) are written in place.
class OutputFile {
public:
    /// Checks that the path can be written, and changes nothing yet.
    /// Missing folders are made at the first write.
    explicit OutputFile(Path path);
    OutputFile(const OutputFile&) = delete;
    OutputFile(OutputFile&&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    OutputFile& operator=(OutputFile&&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);
    /// Writes items 0 to `count`, in order, while all threads format them.
    void write_items(std::size_t count,
                     const std::function<void(std::size_t, std::string&)>& append_item);
    /// Waits until the disk has the bytes. A full or failing one may say so only now.
    void sync();
    /// Syncs the file, renames it into place, and syncs its folder.
    void commit();

    [[nodiscard]] const Path& path() const { return path_; }
    /// What is replaced: the path with links followed. Empty if it is written in place.
    [[nodiscard]] const Path& target() const { return target_; }
    [[nodiscard]] bool is_in_place() const { return target_.empty(); }
    /// In any letter case.
    [[nodiscard]] bool has_extension(std::string_view extension) const;

private:
    void open();

    Path path_;
    Path target_;
    Path temporary_;
    Descriptor file_;
};

}  // namespace lexatlas
