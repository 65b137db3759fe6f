#include "corpora/io/text.hpp"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

#include <utility>

#include "core/csv_row.hpp"
#include "core/strings.hpp"
#include "corpora/io/byte_stream.hpp"
#include "corpora/io/limits.hpp"

namespace lexatlas {

void Decoder::append(std::string_view bytes, std::string& text) {
    const bool first = !std::exchange(started_, true);
    const char* source = bytes.empty() ? "" : std::to_address(bytes.begin());
    UErrorCode status = U_ZERO_ERROR;
    if (first) {
        const char* name = !encoding_.empty()
                               ? encoding_.c_str()
                               : ucnv_detectUnicodeSignature(source, static_cast<int>(bytes.size()),
                                                             nullptr, &status);
        if (name && ucnv_compareNames(name, "UTF-8") != 0) {
            converter_ = {ucnv_open(name, &status), ucnv_close};
            if (!converter_) {
                throw UsageError(fmt::format(
                    "--encoding: \"{}\" is unknown; try a name such as latin1, windows-1252 or gbk",
                    printable(name)));
            }
        }
    }
    if (converter_) {
        std::u16string units(2 * bytes.size() + 16, 0);
        char16_t* end = units.data();
        ucnv_toUnicode(converter_.get(), &end, end + units.size(), &source, source + bytes.size(),
                       nullptr, static_cast<UBool>(bytes.empty()), &status);
        const std::size_t start = text.size();
        icu::UnicodeString(0, units.data(), static_cast<int>(end - units.data()))
            .toUTF8String(text);
        // What ICU has replaced is made bad again, for `repair_utf8` to count where it stands.
        for (std::size_t at = text.find("\uFFFD", start); at != std::string::npos;
             at = text.find("\uFFFD", at))
            text.replace(at, 3, "\xFF  ");
    } else {
        text += bytes;
    }
    if (first && text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
}

std::string decode(std::string_view bytes, const std::string& encoding) {
    std::string text;
    Decoder decoder(encoding);
    decoder.append(bytes, text);
    decoder.append({}, text);
    return text;
}

std::string read_text(const Path& path) {
    return decode(ByteStream(RawBytes::of_file(path)).read_all(max_record_bytes), {});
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
