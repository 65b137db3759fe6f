#include "corpora/vectors/npz_file.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <unicode/unistr.h>

#include <array>
#include <exception>
#include <memory>

#include "core/error.hpp"
#include "corpora/vectors/npy_file.hpp"

namespace lexatlas {
namespace {

/// A zip file of NumPy arrays.
class NpzWriter {
public:
    explicit NpzWriter(OutputFile& file) : file_(file) {
        archive_write_set_format_zip(zip_.get());
        archive_write_zip_set_compression_store(zip_.get());
        archive_write_set_bytes_per_block(zip_.get(), 0);
        check(archive_write_open(zip_.get(), this, nullptr, deliver, nullptr));
    }

    /// `type` and `shape` are in NumPy's notation.
    void add(const std::string& name, std::string_view type, std::string_view shape,
             std::span<const std::byte> data) {
        const std::string header = npy_header(type, shape);
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                             archive_entry_free);
        archive_entry_set_pathname(entry.get(), (name + ".npy").c_str());
        archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
        archive_entry_set_size(entry.get(), static_cast<la_int64_t>(header.size() + data.size()));
        check(archive_write_header(zip_.get(), entry.get()));
        for (auto bytes : {std::as_bytes(std::span(header)), data}) {
            while (!bytes.empty())
                bytes = bytes.subspan(
                    check(archive_write_data(zip_.get(), bytes.data(), bytes.size())));
        }
    }

    template <class Array>
    void add(const std::string& name, std::string_view type, const Array& array) {
        add(name, type, fmt::format("({},)", array.size()), std::as_bytes(std::span(array)));
    }

    void close() { check(archive_write_close(zip_.get())); }

private:
    static la_ssize_t deliver(archive* /*zip*/, void* self, const void* bytes, std::size_t count) {
        auto& writer = *static_cast<NpzWriter*>(self);
        try {
            writer.file_.write({static_cast<const char*>(bytes), count});
            return static_cast<la_ssize_t>(count);
        } catch (...) {
            writer.failure_ = std::current_exception();
            return -1;
        }
    }

    la_ssize_t check(la_ssize_t status) {
        if (failure_) std::rethrow_exception(failure_);
        if (status >= 0) return status;
        throw Error(fmt::format("{}: cannot write: {}", file_.path().string(),
                                archive_error_string(zip_.get())));
    }

    OutputFile& file_;
    std::exception_ptr failure_;
    std::unique_ptr<archive, int (*)(archive*)> zip_{archive_write_new(), archive_write_free};
};

/// NumPy's strings are UTF-32, and all as long as the longest.
void add_strings(const std::string& name, const StringList& strings, NpzWriter& writer) {
    std::size_t width = 0;
    for (std::size_t i = 0; i < strings.size(); ++i) width = std::max(width, strings[i].size());
    std::vector<UChar32> items(strings.size() * width);
    for (std::size_t i = 0; i < strings.size(); ++i) {
        UErrorCode status = U_ZERO_ERROR;
        icu::UnicodeString::fromUTF8(strings[i])
            .toUTF32(&items[i * width], static_cast<int>(width), status);
    }
    writer.add(name, fmt::format("<U{}", width), fmt::format("({},)", strings.size()),
               std::as_bytes(std::span(items)));
}

}  // namespace

void write_npz(const SparseMatrix& matrix, const StringList& labels, OutputFile& file) {
    NpzWriter writer(file);
    writer.add("format", "|S3", "()", std::as_bytes(std::span("csr", 3)));
    writer.add("shape", "<i8", std::array<std::uint64_t, 2>{matrix.rows(), matrix.width});
    writer.add("indptr", "<i8", matrix.offsets);
    writer.add("indices", "<i4", matrix.columns);
    writer.add("data", "<f4", matrix.values);
    if (!labels.bytes.empty()) add_strings("labels", labels, writer);
    writer.close();
}

}  // namespace lexatlas
