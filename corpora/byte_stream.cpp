#include "corpora/byte_stream.hpp"

#include <archive.h>
#include <fmt/format.h>
#include <poll.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/strings.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 16;

bool is_compressed(const Path& path) {
    const std::string extension = ascii_lower(path.extension().string());
    return extension == ".gz" || extension == ".bz2" || extension == ".xz" || extension == ".zst";
}

}  // namespace

ByteStream::ByteStream(const Path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      file_(open_for_reading(path)),
      archive_(archive_read_new(), archive_read_free) {
    archive_read_support_filter_gzip(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    if (archive_read_open_fd(archive_.get(), file_.get(), block_bytes) != ARCHIVE_OK) fail();
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status < ARCHIVE_OK) fail();
    ended_ = status == ARCHIVE_EOF;
}

std::string_view ByteStream::read() {
    const void* bytes = nullptr;
    std::size_t count = 0;
    while (!ended_ && count == 0) {
        la_int64_t offset = 0;
        const int status = archive_read_data_block(archive_.get(), &bytes, &count, &offset);
        if (status < ARCHIVE_OK) fail();
        ended_ = status == ARCHIVE_EOF;
    }
    return {static_cast<const char*>(bytes), count};
}

bool ByteStream::would_wait() const {
    pollfd request{.fd = file_.get(), .events = POLLIN, .revents = 0};
    return poll(&request, 1, 0) == 0;
}

void ByteStream::fail() const {
    const char* reason = archive_error_string(archive_.get());
    throw Error(
        fmt::format("{}: truncated or damaged near byte {} ({}); fetch or compress the file again",
                    name_, std::max<la_int64_t>(archive_filter_bytes(archive_.get(), -1), 0),
                    reason ? reason : "it ends too soon"));
}

std::string content_extension(const Path& path) {
    return ascii_lower((is_compressed(path) ? path.stem() : path).extension().string());
}

std::size_t content_size(const Path& path) {
    constexpr std::size_t typical_compression = 4;
    std::error_code error;
    const std::size_t size = std::filesystem::file_size(path == "-" ? "/dev/stdin" : path, error);
    if (error) return 0;
    return is_compressed(path) ? typical_compression * size : size;
}

}  // namespace lexatlas
