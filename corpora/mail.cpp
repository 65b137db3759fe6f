// MIME (RFC 2045 to 2047), as far as finding a message's words needs it.
#include <charconv>
#include <map>

#include "core/error.hpp"
#include "corpora/extraction.hpp"
#include "corpora/record_formats.hpp"
#include "corpora/text.hpp"

namespace lexatlas {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr int deepest_part = 16;

std::string from_base64(std::string_view text) {
    constexpr std::string_view alphabet =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string bytes;
    std::uint32_t bits = 0;
    int count = 0;
    for (const char c : text) {
        const std::size_t value = alphabet.find(c);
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
        } else if (text.starts_with('\r') || text.starts_with('\n')) {
            text.remove_prefix(measure_line(text, true));
        } else {
            bytes += '=';
        }
    }
    return bytes += text;
}

/// Mail names character sets that do not exist; such text is taken as UTF-8.
std::string from_charset(std::string_view bytes, const std::string& charset) {
    try {
        return decode(bytes, charset == "us-ascii" ? "" : charset);
    } catch (const UsageError&) {
        return std::string(bytes);
    }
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
            ascii_lower(header.substr(open + 2, method - open - 2)));
        header.remove_prefix(close + 2);
    }
    return text += header;
}

/// A message, or a part of one.
struct Entity {
    std::map<std::string, std::string> headers;
    std::string_view body;

    explicit Entity(std::string_view text) : body(text) {
        for (std::string* value = nullptr; !body.empty();) {
            const std::string_view line = body.substr(0, measure_line(body, true));
            body.remove_prefix(line.size());
            if (trim(line).empty()) break;
            const bool continued = line.starts_with(' ') || line.starts_with('\t');
            const std::size_t colon = continued ? npos : line.find(':');
            if (colon != npos) value = &headers[ascii_lower(line.substr(0, colon))];
            if (value) (*value += ' ') += trim(line.substr(colon + 1));
        }
    }

    /// A header's value before its parameters, in lower case.
    std::string kind(const std::string& name) {
        return ascii_lower(trim(split(headers[name], ';').front()));
    }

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

std::string text_of(std::string_view source, bool decoded, int depth);

std::string text_of_parts(Entity& entity, bool decoded, int depth) {
    const std::string boundary = "--" + entity.type_parameter("boundary");
    const bool alternatives = entity.kind("content-type") == "multipart/alternative";
    std::string text;
    std::size_t first = npos;
    for_each_line(entity.body, [&](std::string_view line) {
        const std::string_view mark = trim(line);
        if (!mark.starts_with(boundary) ||
            (mark != boundary && mark.substr(boundary.size()) != "--"))
            return;
        const std::size_t at = line.begin() - entity.body.begin();
        if (first != npos && (!alternatives || trim(text).empty()))
            text += text_of(entity.body.substr(first, at - first), decoded, depth + 1);
        first = mark == boundary ? at + measure_line(entity.body.substr(at), true) : npos;
    });
    if (first != npos && (!alternatives || trim(text).empty()))
        text += text_of(entity.body.substr(first), decoded, depth + 1);
    return text;
}

std::string text_of(std::string_view source, bool decoded, int depth) {
    if (depth > deepest_part) throw Error("a message's parts are nested more than 16 deep");
    Entity entity(source);
    const std::string subject = from_encoded_words(entity.headers["subject"]) + '\n';
    const std::string type = entity.kind("content-type");
    if (type.starts_with("multipart/")) return subject + text_of_parts(entity, decoded, depth);
    if (type == "message/rfc822") return subject + text_of(entity.body, decoded, depth + 1);
    const bool is_text = type.empty() || type == "text/plain" || type == "text/html";
    if (!is_text || entity.kind("content-disposition") == "attachment") return subject + '\n';

    const std::string transfer = entity.kind("content-transfer-encoding");
    std::string body(entity.body);
    if (transfer == "base64") body = from_base64(body);
    if (transfer == "quoted-printable") body = from_quoted_printable(body);
    if (!decoded || body != entity.body)
        body = from_charset(body, ascii_lower(entity.type_parameter("charset")));
    if (type == "text/html") {
        repair_utf8(body);
        body = text_of_html(body);
    }
    return subject + body + '\n';
}

}  // namespace

std::string text_of_mail(std::string_view message, bool decoded) {
    return text_of(message, decoded, 0);
}

}  // namespace lexatlas
