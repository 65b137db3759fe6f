#include "corpora/documents/extraction.hpp"

#include <unicode/ucnv.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/modules.hpp"
#include "core/strings.hpp"
#include "corpora/documents/gumbo_module.hpp"
#include "corpora/formats.hpp"
#include "corpora/io/text.hpp"

namespace lexatlas {
namespace {

/// In SubRip and WebVTT, what is spoken stands between a line of times and a blank one.
std::string text_of_subtitles(std::string_view file) {
    std::string text;
    bool spoken = false;
    for_each_line(file, [&](std::string_view line) {
        if (line.find("-->") != npos || trim(line).empty()) {
            spoken = !trim(line).empty();
            return;
        }
        if (!spoken) return;
        // Voices, styles and places: "<v Ann>", "{\an8}".
        for (std::size_t open = 0; (open = line.find_first_of("<{")) != npos;) {
            const std::size_t close = line.find_first_of(">}", open);
            if (close == npos) break;
            text += line.substr(0, open);
            line.remove_prefix(close + 1);
        }
        (text += line) += '\n';
    });
    if (text.empty() && !trim(file).empty() && file.find("-->") == npos &&
        !file.starts_with("WEBVTT"))
        throw Error("not subtitles, since no line has times");
    return text;
}

bool has_byte_order_mark(std::string_view bytes) {
    UErrorCode status = U_ZERO_ERROR;
    return !bytes.empty() &&
           ucnv_detectUnicodeSignature(std::to_address(bytes.begin()),
                                       static_cast<int>(bytes.size()), nullptr, &status) != nullptr;
}

}  // namespace

std::string from_charset(std::string_view bytes, std::string_view charset) {
    // Programs write a character set's name over text in its superset.
    constexpr auto supersets =
        std::to_array<std::pair<const char*, const char*>>({{"us-ascii", "utf-8"},
                                                            {"iso-8859-1", "windows-1252"},
                                                            {"latin1", "windows-1252"},
                                                            {"gb2312", "gb18030"},
                                                            {"euc-kr", "windows-949"}});
    std::string name(trim(charset));
    for (const auto& [subset, superset] : supersets) {
        if (ucnv_compareNames(name.c_str(), subset) == 0) name = superset;
    }
    try {
        return decode(bytes, name);
    } catch (const UsageError&) {
        return std::string(bytes);  // There is no such set.
    }
}

ExtractedText text_of_html(std::string html, bool decoded) {
    static auto* const parse =
        reinterpret_cast<ParsePage*>(load_module("gumbo", "lexatlas_parse_page"));
    Page page;
    parse(html, page);
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    if (!decoded && !ascii_lower(page.charset).starts_with("utf")) {
        if (std::string utf8 = from_charset(html, page.charset); utf8 != html)
            parse(html = std::move(utf8), page = {});
    }
    return {.text = std::move(page.text), .bad_bytes = repair_utf8(html)};
}

std::optional<ExtractedText> extract_text(std::string_view bytes, InputFormat format,
                                          const std::string& encoding) {
    std::string text;
    if (format == InputFormat::pdf) {
        text = text_of_pdf(bytes);
    } else if (is_package(format)) {
        text = text_of_package(bytes, format);
    } else {
        text = decode(bytes, encoding);
        if (is_binary(text)) return std::nullopt;
    }
    const auto decoded = [&] { return !encoding.empty() || has_byte_order_mark(bytes); };
    if (format == InputFormat::mail) return text_of_mail(text, decoded());
    if (format == InputFormat::html) return text_of_html(std::move(text), decoded());
    if (format == InputFormat::subtitles) text = text_of_subtitles(text);
    const std::size_t bad_bytes = repair_utf8(text);
    return ExtractedText{.text = std::move(text), .bad_bytes = bad_bytes};
}

}  // namespace lexatlas
