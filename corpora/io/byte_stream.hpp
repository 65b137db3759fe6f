#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/file.hpp"

struct archive;
struct archive_entry;

namespace lexatlas {

/// What is wrong with one file, kept apart from its name.
class FileError : public Error {
public:
    FileError(const std::string& file, const std::string& reason, const std::string& remedy)
        : Error(file + ": " + reason + "; " + remedy), reason_(reason) {}

    [[nodiscard]] const char* reason() const { return reason_.what(); }

private:
    Error reason_;  // Not a string, so that copying cannot throw.
};

/// Bytes as they are stored.
struct RawBytes {
    std::string name{};
    /// The next bytes, valid until the next call. Empty at the end.
    std::function<std::string_view()> read{};
    /// Whether `read` would have to wait for whoever writes to a pipe.
    std::function<bool()> would_wait = [] { return false; };
    /// As `lseek`. Null for a pipe.
    std::function<std::int64_t(std::int64_t offset, int whence)> seek{};

    /// "-" is standard input.
    static RawBytes of_file(const Path& path);
    /// The memory must outlive the result.
    static RawBytes of_memory(std::string name, std::string_view bytes);
};

/// Bytes with gzip, bzip2, xz or zstd compression undone. If they are a tar or zip archive, those
/// of one member after another. Nothing is ever extracted to disk.
class ByteStream {
public:
    explicit ByteStream(RawBytes raw);
    ByteStream(const ByteStream&) = delete;
    ByteStream(ByteStream&&) = delete;
    ByteStream& operator=(const ByteStream&) = delete;
    ByteStream& operator=(ByteStream&&) = delete;
    ~ByteStream() = default;

    [[nodiscard]] bool is_archive() const;
    /// Moves to an archive's next file or link, and returns its path.
    std::optional<Path> next_member();
    /// A link has no bytes of its own.
    [[nodiscard]] bool member_is_link() const;
    /// As the archive states it, or 0.
    [[nodiscard]] std::size_t member_size() const;

    /// The next bytes of the stream or member, valid until the next call. Empty at its end.
    std::string_view read();
    /// The rest of the stream or member, which may be no longer than `limit`.
    std::string read_all(std::size_t limit);

    [[nodiscard]] bool would_wait() const { return raw_.would_wait(); }
    [[nodiscard]] const std::string& name() const { return raw_.name; }

private:
    /// Throws for a failure, and returns whether there is more.
    bool check(int status);

    RawBytes raw_;
    std::optional<std::string_view> unread_;
    std::size_t stored_bytes_ = 0;
    std::size_t expanded_bytes_ = 0;
    std::exception_ptr failure_;
    std::unique_ptr<archive, int (*)(archive*)> archive_;
    archive_entry* member_ = nullptr;
    bool at_first_member_ = true;
    bool ended_ = false;
};

/// The extension of a file's name in lower case, past that of its compression: ".csv" for
/// "a.CSV.gz".
std::string content_extension(const Path& path);

}  // namespace lexatlas
