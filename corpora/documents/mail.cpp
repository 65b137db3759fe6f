// MIME (RFC 2045 to 2047), as far as finding a message's words needs it. GMime would bring GLib
// and GPGME into the wheel, and so into processes that load other copies of them.
#include <array>
#include <charconv>
#include <map>

#include "core/error.hpp"
#include "corpora/documents/extraction.hpp"
#include "corpora/io/text.hpp"
#include "corpora/tables/record_formats.hpp"

namespace lexatlas {
namespace {

constexpr int deepest_part = 16;

std::string from_base64(std::string_view text) {
    constexpr std::string_view alphabet =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string bytes;
    std::uint32_t bits = 0;
    int count = 0;
    for (const char c : text) {
        const std::size_t value = alphabet.find(c);
        if (c == '=') count = 0;
        if (value == npos) continue;
        bits = bits << 6 | value;
        count += 6;
        if (count < 8) continue;
        count -= 8;
        bytes += static_cast<char>(bits >> count);
    }
    return bytes;
}

std::string from_quoted_printable(std::string_view text) {
    std::string bytes;
    for (std::size_t at = text.find('='); at != npos; at = text.find('=')) {
        bytes += text.substr(0, at);
        text.remove_prefix(at + 1);
        unsigned code = 0;
        const char* const digits = std::to_address(text.begin());
        if (text.size() >= 2 && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2) {
            bytes += static_cast<char>(code);
            text.remove_prefix(2);
        } else if (const std::size_t end = text.find_first_not_of(" \t");
                   end != npos && (text[end] == '\r' || text[end] == '\n')) {
            text.remove_prefix(measure_line(text, true));
        } else {
            bytes += '=';
        }
    }
    return bytes += text;
}

/// Under DelSp=Yes (RFC 3676), a line that ends in a space goes on in the next, without that space.
std::string from_flowed(std::string_view text) {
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

/// Mailers write a character set's name over text in its superset. Under a name that does not
/// exist, text is taken as UTF-8.
std::string from_charset(std::string_view bytes, const std::string& charset) {
    static const std::map<std::string, std::string> supersets{{"us-ascii", "utf-8"},
                                                              {"iso-8859-1", "windows-1252"},
                                                              {"gb2312", "gb18030"},
                                                              {"euc-kr", "windows-949"}};
    try {
        return decode(bytes, supersets.contains(charset) ? supersets.at(charset) : charset);
    } catch (const UsageError&) {
        return std::string(bytes);
    }
}

/// The name that opens a header's value, in lower case, without a parameter, comment or language.
std::string first_name(std::string_view value) {
    value = trim(value);
    return ascii_lower(value.substr(0, value.find_first_of("; \t(*")));
}

/// Decodes each =?charset?B?text?= or =?charset?Q?text?=, and joins those that follow one another.
std::string from_encoded_words(std::string_view header) {
    std::string text;
    for (std::size_t open = header.find("=?"); open != npos; open = header.find("=?")) {
        const std::size_t method = header.find('?', open + 2);
        const std::size_t close = method == npos ? npos : header.find("?=", method + 3);
        if (close == npos) break;
        if (!trim(header.substr(0, open)).empty()) text += header.substr(0, open);
        std::string word(header.substr(method + 3, close - method - 3));
        std::ranges::replace(word, '_', ' ');
        text += from_charset(
            (header[method + 1] | 0x20) == 'b' ? from_base64(word) : from_quoted_printable(word),
            first_name(header.substr(open + 2, method - open - 2)));
        header.remove_prefix(close + 2);
    }
    return text += header;
}

/// A message, or a part of one.
struct Entity {
    std::map<std::string, std::string> headers;
    /// Lines among the headers that are none, as when the blank line after them is missing.
    std::string stray;
    std::string_view body;

    explicit Entity(std::string_view text) : body(text) {
        if (body.starts_with("From ")) body.remove_prefix(measure_line(body, true));
        for (std::string* value = &stray; !body.empty();) {
            std::string_view line = body.substr(0, measure_line(body, true));
            body.remove_prefix(line.size());
            if (trim(line).empty()) break;
            const bool folded = line.starts_with(' ') || line.starts_with('\t');
            if (const std::size_t colon = find_header_colon(line); colon != npos) {
                value = &headers[ascii_lower(line.substr(0, colon))];
                line.remove_prefix(colon + 1);
            } else if (!folded && !value->ends_with(';')) {
                value = &stray;
            }
            (*value += ' ') += trim(line);
        }
    }

    std::string kind(const std::string& name) { return first_name(headers[name]); }

    std::string type_parameter(std::string_view name) {
        for (const std::string_view parameter : split(headers["content-type"], ';')) {
            const std::size_t equals = parameter.find('=');
            if (equals == npos || ascii_lower(trim(parameter.substr(0, equals))) != name) continue;
            std::string value(trim(parameter.substr(equals + 1)));
            std::erase(value, '"');
            return value;
        }
        return {};
    }
};

/// The parts between the boundaries of a multipart entity; none if it never uses its boundary.
std::vector<std::string_view> parts_of(Entity& entity) {
    const std::string boundary = "--" + entity.type_parameter("boundary");
    std::vector<std::string_view> parts;
    std::size_t first = npos;
    for_each_line(entity.body, [&](std::string_view line) {
        const std::string_view mark = trim(line);
        if (!mark.starts_with(boundary) ||
            (mark != boundary && mark.substr(boundary.size()) != "--"))
            return;
        const std::size_t at = line.begin() - entity.body.begin();
        if (first != npos) parts.push_back(entity.body.substr(first, at - first));
        first = mark == boundary ? at + measure_line(entity.body.substr(at), true) : npos;
    });
    if (first != npos) parts.push_back(entity.body.substr(first));
    return parts;
}

/// A type that is malformed, or an unknown kind of text, is plain text (RFC 2045 and 2046).
bool is_prose(std::string_view type) {
    constexpr auto records =
        std::to_array<std::string_view>({"text/calendar", "text/directory", "text/rfc822-headers",
                                         "text/rtf", "text/vcard", "text/x-vcard"});
    return type.find('/') == npos ||
           (type.starts_with("text/") && std::ranges::count(records, type) == 0);
}

std::string text_of_body(Entity& entity, bool decoded) {
    const std::string transfer = entity.kind("content-transfer-encoding");
    std::string body(entity.body);
    if (transfer == "base64") body = from_base64(body);
    if (transfer == "quoted-printable") body = from_quoted_printable(body);
    if (!decoded || body != entity.body)
        body = from_charset(body, first_name(entity.type_parameter("charset")));
    if (first_name(entity.type_parameter("delsp")) == "yes") body = from_flowed(body);
    if (entity.kind("content-type") != "text/html") return body;
    repair_utf8(body);
    return text_of_html(body);
}

std::string text_of(std::string_view source, bool decoded, int depth, bool in_digest = false) {
    if (depth > deepest_part) throw Error("a message's parts are nested more than 16 deep");
    Entity entity(source);
    const std::string head = from_encoded_words(entity.headers["subject"]) + entity.stray + '\n';
    const std::string type = entity.kind("content-type");
    if (type == "message/rfc822" || (type.empty() && in_digest))
        return head + text_of(entity.body, decoded, depth + 1);

    std::string text;
    if (type.starts_with("multipart/")) {
        const std::vector<std::string_view> parts = parts_of(entity);
        if (parts.empty()) text = text_of_body(entity, decoded);
        for (const std::string_view part : parts) {
            if (type == "multipart/alternative" && !trim(text).empty()) break;
            text += text_of(part, decoded, depth + 1, type == "multipart/digest");
        }
    } else if (is_prose(type) && entity.kind("content-disposition") != "attachment") {
        text = text_of_body(entity, decoded);
    }
    return head + text + '\n';
}

}  // namespace

std::size_t find_header_colon(std::string_view text) {
    const std::size_t name_end = text.find_first_of(": \t\r\n");
    return name_end != npos && text[name_end] == ':' ? name_end : npos;
}

std::string text_of_mail(std::string_view message, bool decoded) {
    return text_of(message, decoded, 0);
}

}  // namespace lexatlas
