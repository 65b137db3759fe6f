#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/file.hpp"

struct archive;

namespace lexatlas {

/// The bytes of a file or pipe, with gzip, bzip2, xz or zstd compression undone.
class ByteStream {
public:
    explicit ByteStream(const Path& path);

    /// The next bytes, valid until the next call. Empty at the end.
    std::string_view read();
    /// Whether `read` would have to wait for whoever writes to the pipe.
    [[nodiscard]] bool would_wait() const;

    /// For messages.
    [[nodiscard]] const std::string& name() const { return name_; }

private:
    [[noreturn]] void fail() const;

    std::string name_;
    Descriptor file_;
    std::unique_ptr<archive, int (*)(archive*)> archive_;
    bool ended_ = false;
};

/// The extension of a file's name in lower case, past that of its compression: ".csv" for
/// "a.CSV.gz".
std::string content_extension(const Path& path);

/// A guess at the size of a file once it is decompressed; 0 for a pipe.
std::size_t content_size(const Path& path);

}  // namespace lexatlas
