#include "corpora/documents/package.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <libxml/uri.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <memory>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/strings.hpp"
#include "corpora/io/limits.hpp"

namespace lexatlas {
namespace {

bool may_hold_text(const Path& part) {
    constexpr auto extensions =
        std::to_array<std::string_view>({"", ".xml", ".rels", ".opf", ".xhtml", ".html", ".htm"});
    return std::ranges::count(extensions, part.extension().native()) > 0;
}

/// libarchive converts names to the thread's locale.
class Utf8Names {
public:
    Utf8Names() = default;
    Utf8Names(const Utf8Names&) = delete;
    Utf8Names(Utf8Names&&) = delete;
    Utf8Names& operator=(const Utf8Names&) = delete;
    Utf8Names& operator=(Utf8Names&&) = delete;
    ~Utf8Names() { uselocale(earlier_); }

private:
    static locale_t utf8() {
        static auto* const locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        return locale;
    }

    locale_t earlier_ = uselocale(utf8());
};

}  // namespace

DocumentParts::DocumentParts(std::string_view bytes) {
    const Utf8Names names;
    const std::unique_ptr<archive, int (*)(archive*)> zip(archive_read_new(), archive_read_free);
    archive_read_support_format_zip_seekable(zip.get());
    if (archive_read_open_memory(zip.get(), std::to_address(bytes.begin()), bytes.size()) !=
        ARCHIVE_OK)
        return;
    std::size_t room = max_record_bytes;
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(zip.get(), &entry)) != ARCHIVE_EOF;) {
        if (status < ARCHIVE_WARN) throw Error("its archive is damaged");
        const char* path = archive_entry_pathname(entry);
        if (!path || archive_entry_filetype(entry) != AE_IFREG) continue;
        const std::string name = ascii_lower(path);
        if (!may_hold_text(name)) continue;
        // No more is unpacked than the archive states.
        const auto size = static_cast<std::size_t>(archive_entry_size(entry));
        if (size > room) throw Error("it unpacks to more than " + format_bytes(max_record_bytes));
        room -= size;
        std::string& part = parts_[name] = std::string(size + 1, 0);
        if (archive_read_data(zip.get(), part.data(), part.size()) != static_cast<la_ssize_t>(size))
            throw Error("its archive is damaged or locked");
        part.pop_back();
    }
}

std::string DocumentParts::take(const std::string& name) {
    const auto part = parts_.extract(ascii_lower(name));
    return part ? std::move(part.mapped()) : "";
}

std::string DocumentParts::resolve(const std::string& from, const std::string& link) {
    std::string target = link.substr(0, link.find('#'));
    xmlURIUnescapeString(std::string(target).c_str(), 0, target.data());
    return (Path(from).parent_path() / target.c_str()).lexically_normal().relative_path();
}

}  // namespace lexatlas
