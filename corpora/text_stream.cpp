#include "corpora/text_stream.hpp"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

#include <utility>

#include "core/csv_row.hpp"
#include "core/error.hpp"
#include "core/strings.hpp"

namespace lexatlas {
namespace {

/// One past the last line end, or 0. A CR at the very end may be half of a CRLF.
std::size_t end_of_last_line(std::string_view text, std::size_t from) {
    if (text.ends_with('\r')) text.remove_suffix(1);
    const std::size_t found = text.substr(std::min(from, text.size())).find_last_of("\r\n");
    return found == std::string_view::npos ? 0 : from + found + 1;
}

}  // namespace

TextStream::TextStream(const Path& path, const std::string& encoding) : bytes_(path) {
    const std::string_view first = bytes_.read();
    UErrorCode status = U_ZERO_ERROR;
    const char* name = encoding.empty() ? ucnv_detectUnicodeSignature(
                                              std::to_address(first.begin()),
                                              static_cast<int>(first.size()), nullptr, &status)
                                        : encoding.c_str();
    if (name && ucnv_compareNames(name, "UTF-8") != 0) {
        decoder_ = Converter(ucnv_open(name, &status), ucnv_close);
        if (!decoder_) {
            throw UsageError(fmt::format(
                "--encoding: \"{}\" is unknown; try a name such as latin1, windows-1252 or gbk",
                name));
        }
    }
    decode(first);
    if (pending_.starts_with(byte_order_mark)) pending_.erase(0, byte_order_mark.size());
}

void TextStream::decode(std::string_view bytes) {
    if (!decoder_) {
        pending_ += bytes;
        return;
    }
    std::u16string units(2 * bytes.size() + 16, 0);
    char16_t* end = units.data();
    const char* source = std::to_address(bytes.begin());
    UErrorCode status = U_ZERO_ERROR;
    ucnv_toUnicode(decoder_.get(), &end, end + units.size(), &source, source + bytes.size(),
                   nullptr, static_cast<UBool>(bytes.empty()), &status);
    // UTF-16 is the only form that ICU decodes to, and it never splits a pair between calls.
    icu::UnicodeString(0, units.data(), static_cast<int>(end - units.data()))
        .toUTF8String(pending_);
}

bool TextStream::read_more() {
    const std::string_view bytes = bytes_.read();
    decode(bytes);
    if (pending_.size() > max_line_bytes) {
        throw Error(fmt::format("{}: a record is longer than {}; split it, or check --format",
                                name(), format_bytes(max_line_bytes)));
    }
    return !bytes.empty();
}

std::string TextStream::read_lines(std::size_t bytes) {
    pending_.reserve(bytes + bytes / 4);
    std::size_t end = end_of_last_line(pending_, 0);
    while (end == 0 || (end < bytes && !would_wait())) {
        const std::size_t searched = pending_.empty() ? 0 : pending_.size() - 1;
        if (!read_more()) return std::exchange(pending_, {});
        end = std::max(end, end_of_last_line(pending_, searched));
    }
    std::string lines = std::exchange(pending_, pending_.substr(end));
    lines.resize(end);
    return lines;
}

std::string TextStream::read_all() {
    while (read_more()) {
    }
    return std::exchange(pending_, {});
}

std::size_t repair_utf8(std::string& text) {
    if (is_ascii(text)) return 0;
    std::int32_t replaced = 0;
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8WithSub(nullptr, 0, nullptr, text.data(), static_cast<int>(text.size()), 0xFFFD,
                         &replaced, &status);
    if (replaced > 0) icu::UnicodeString::fromUTF8(std::exchange(text, {})).toUTF8String(text);
    return replaced;
}

}  // namespace lexatlas
