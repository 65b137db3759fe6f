#include <algorithm>

#include "core/error.hpp"
#include "core/modules.hpp"
#include "core/strings.hpp"
#include "corpora/documents/extraction.hpp"
#include "corpora/io/text.hpp"

namespace lexatlas {
namespace {

/// GMime makes an object of each header and part, which is a hundred times the line that starts it.
void require_few_pieces(std::string_view message) {
    constexpr std::size_t most_pieces = 200'000;
    if (message.size() <= most_pieces) return;
    std::size_t pieces = 0;
    for_each_line(message, [&](std::string_view line) {
        const std::size_t name_end = line.find_first_of(": ");
        if (line.starts_with("--") || (name_end != npos && line[name_end] == ':')) ++pieces;
    });
    if (pieces > most_pieces) throw Error("a message has more than 200,000 headers and parts");
}

/// A line that ends in a space goes on in the next, without that space.
std::string with_words_joined(std::string_view text) {
    std::string joined;
    for_each_line(text, [&](std::string_view line) {
        joined += line;
        if (line.ends_with(' ')) {
            joined.pop_back();
        } else {
            joined += '\n';
        }
    });
    return joined;
}

ExtractedText text_of_part(MailPart part, bool decoded) {
    const bool is_utf8 = decoded && !part.was_encoded;
    std::string text = is_utf8 ? std::move(part.bytes) : from_charset(part.bytes, part.charset);
    if (part.breaks_words) text = with_words_joined(text);
    if (part.is_html) return text_of_html(std::move(text), is_utf8 || !part.charset.empty());
    const std::size_t bad_bytes = repair_utf8(text);
    return {.text = std::move(text), .bad_bytes = bad_bytes};
}

}  // namespace

ExtractedText text_of_mail(std::string_view message, bool decoded) {
    static auto* const parse =
        reinterpret_cast<ParseMail*>(load_module("gmime", "lexatlas_parse_mail"));
    if (trim(message).empty()) return {};
    require_few_pieces(message);
    // Old Macs end lines with CR alone.
    std::string with_feeds;
    if (message.find('\n') == npos) {
        std::ranges::replace(with_feeds = message, '\r', '\n');
        message = with_feeds;
    }
    ParsedMail mail;
    parse(message.substr(message.find_first_not_of(" \t\r\n")), mail);
    ExtractedText whole{.headers = std::move(mail.headers)};
    for (auto& [name, value] : whole.headers)
        whole.bad_bytes += repair_utf8(name) + repair_utf8(value);
    for (MailPart& part : mail.parts) {
        const ExtractedText found = text_of_part(std::move(part), decoded);
        (whole.text += found.text) += '\n';
        whole.bad_bytes += found.bad_bytes;
    }
    return whole;
}

Headers headers_of(std::string_view message) {
    try {
        return text_of_mail(message, false).headers;
    } catch (const DeviceError&) {
        throw;
    } catch (const Error&) {
        return {};  // It is told when the message's turn comes.
    }
}

}  // namespace lexatlas
