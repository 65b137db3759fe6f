#include "corpora/io/byte_stream.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <clocale>
#include <utility>

#include "core/strings.hpp"
#include "corpora/io/limits.hpp"

namespace lexatlas {
namespace {

/// libarchive converts members' names to the thread's locale, and they should come out as UTF-8.
int next_header(archive* reader, archive_entry*& entry) {
    static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    auto* const earlier = uselocale(utf8);
    const int status = archive_read_next_header(reader, &entry);
    if (status == ARCHIVE_OK) archive_entry_pathname(entry);  // It keeps the result.
    uselocale(earlier);
    return status;
}

}  // namespace

RawBytes RawBytes::of_file(const Path& path) {
    const auto file = std::make_shared<Descriptor>(open_for_reading(path));
    RawBytes bytes{.name = path == "-" ? "standard input" : path.string(),
                   .read =
                       [file, path, block = Buffer<char>(std::size_t{1} << 16)]() mutable {
                           const ssize_t count = ::read(file->get(), block.data(), block.size());
                           if (count < 0) throw_system_error(path, "read it");
                           return std::string_view(block.data(), count);
                       },
                   .would_wait =
                       [file] {
                           pollfd request{.fd = file->get(), .events = POLLIN, .revents = 0};
                           return poll(&request, 1, 0) == 0;
                       }};
    if (path != "-" && lseek(file->get(), 0, SEEK_CUR) >= 0) {
        bytes.seek = [file](std::int64_t offset, int whence) -> std::int64_t {
            return lseek(file->get(), offset, whence);
        };
    }
    return bytes;
}

RawBytes RawBytes::of_memory(std::string name, std::string_view bytes) {
    const auto at = std::make_shared<std::int64_t>(0);
    return {.name = std::move(name),
            .read =
                [bytes, at] {
                    const std::string_view block = bytes.substr(*at, std::size_t{1} << 16);
                    *at += std::ssize(block);
                    return block;
                },
            .seek =
                [size = std::ssize(bytes), at](std::int64_t offset, int whence) {
                    if (whence != SEEK_SET) offset += whence == SEEK_CUR ? *at : size;
                    return *at = std::clamp<std::int64_t>(offset, 0, size);
                }};
}

ByteStream::ByteStream(RawBytes raw)
    : raw_(std::move(raw)), archive_(archive_read_new(), archive_read_free) {
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());

    // Looking for an archive means waiting for a whole header, which a pipe that sends one line
    // and waits for the answer would never fill. A header has NULs, and compressed data is no text.
    const std::string_view first = raw_.read();
    // Even the signs of compression take up to 14 bytes, which a short first line has not.
    if (first.size() >= 14 || !first.ends_with('\n')) {
        archive_read_support_filter_gzip(archive_.get());
        archive_read_support_filter_bzip2(archive_.get());
        archive_read_support_filter_xz(archive_.get());
        archive_read_support_filter_zstd(archive_.get());
    }
    const bool may_be_archive = first.find('\0') != std::string_view::npos;
    if (may_be_archive) {
        archive_read_support_format_tar(archive_.get());
        archive_read_support_format_zip_streamable(archive_.get());
    }
    // Only its index, which comes last, says where a member ends that was stored through a pipe.
    if (raw_.seek && first.starts_with("PK\3\4")) {
        archive_read_support_format_zip_seekable(archive_.get());
        archive_read_set_seek_callback(
            archive_.get(), [](archive*, void* data, la_int64_t offset, int whence) -> la_int64_t {
                return static_cast<ByteStream*>(data)->raw_.seek(offset, whence);
            });
    }
    unread_ = first;
    const auto supply = [](archive*, void* data, const void** bytes) -> la_ssize_t {
        auto& self = *static_cast<ByteStream*>(data);
        try {
            const std::string_view block = self.unread_ ? *self.unread_ : self.raw_.read();
            self.unread_.reset();
            self.stored_bytes_ += block.size();
            *bytes = std::to_address(block.begin());
            return std::ssize(block);
        } catch (...) {
            self.failure_ = std::current_exception();
            return ARCHIVE_FATAL;
        }
    };
    check(archive_read_open(archive_.get(), this, nullptr, supply, nullptr));
    ended_ = !check(next_header(archive_.get(), member_));
}

bool ByteStream::check(int status) {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    if (status >= ARCHIVE_OK) return status != ARCHIVE_EOF;
    const char* reason = archive_error_string(archive_.get());
    throw FileError(name(),
                    fmt::format("truncated or damaged before byte {} ({})", stored_bytes_,
                                reason ? trim(reason) : "it ends too soon"),
                    "fetch or compress the file again");
}

bool ByteStream::is_archive() const {
    const int format = archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK;
    return format == ARCHIVE_FORMAT_TAR || format == ARCHIVE_FORMAT_ZIP;
}

std::optional<Path> ByteStream::next_member() {
    for (;;) {
        if (!std::exchange(at_first_member_, false)) {
            // What is passed over in a tar file is unpacked all the same, so it counts.
            const bool is_tar =
                (archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
            while (is_tar && !read().empty()) continue;
            ended_ = !check(next_header(archive_.get(), member_));
        }
        if (ended_) return std::nullopt;
        const char* path = archive_entry_pathname(member_);
        if (path && (archive_entry_filetype(member_) == AE_IFREG || member_is_link()))
            return Path(path).relative_path().lexically_normal();
    }
}

bool ByteStream::member_is_link() const {
    return archive_entry_hardlink(member_) != nullptr ||
           archive_entry_filetype(member_) == AE_IFLNK;
}

std::size_t ByteStream::member_size() const {
    return std::max<la_int64_t>(archive_entry_size(member_), 0);
}

std::string_view ByteStream::read() {
    const void* bytes = nullptr;
    std::size_t count = 0;
    while (!ended_ && count == 0) {
        la_int64_t offset = 0;
        ended_ = !check(archive_read_data_block(archive_.get(), &bytes, &count, &offset));
    }
    expanded_bytes_ += count;
    if (expanded_bytes_ > std::max(max_record_bytes, max_expansion * stored_bytes_)) {
        throw FileError(name(), fmt::format("it expands more than {} times", max_expansion),
                        "if that is intended, decompress it first");
    }
    return {static_cast<const char*>(bytes), count};
}

std::string ByteStream::read_all(std::size_t limit) {
    std::string all;
    for (std::string_view bytes = read(); !bytes.empty(); bytes = read()) {
        if (all.size() + bytes.size() > limit)
            throw FileError(name(), "a document is larger than " + format_bytes(limit), "split it");
        all += bytes;
    }
    return all;
}

std::string content_extension(const Path& path) {
    const std::string last = ascii_lower(path.extension().string());
    const bool compressed = last == ".gz" || last == ".bz2" || last == ".xz" || last == ".zst";
    return compressed ? ascii_lower(path.stem().extension().string()) : last;
}

}  // namespace lexatlas
