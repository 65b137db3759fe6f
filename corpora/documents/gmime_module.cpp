#include "corpora/documents/gmime_module.hpp"

#include <gmime/gmime.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/error.hpp"

namespace lexatlas {
namespace {

template <class T>
auto owned(T* object) {
    return std::unique_ptr<T, void (*)(gpointer)>(object, g_object_unref);
}

std::string or_empty(const char* text) {
    return text ? text : "";
}

bool is_of_type(GMimeObject* part, const char* type, const char* subtype) {
    return g_mime_content_type_is_type(g_mime_object_get_content_type(part), type, subtype) != 0;
}

bool is_prose(GMimeObject* part) {
    constexpr std::array records{"calendar", "directory", "rfc822-headers",
                                 "rtf",      "vcard",     "x-vcard"};
    // A type that is malformed is plain text (RFC 2045).
    const bool is_text =
        is_of_type(part, "text", "*") ||
        or_empty(g_mime_object_get_header(part, "Content-Type")).find('/') == std::string::npos;
    return is_text && g_mime_part_is_attachment(GMIME_PART(part)) == 0 &&
           std::ranges::none_of(records,
                                [&](const char* kind) { return is_of_type(part, "text", kind); });
}

void add_prose(GMimeObject* part, std::vector<MailPart>& parts) {
    GMimeDataWrapper* content = g_mime_part_get_content(GMIME_PART(part));
    if (!content) return;
    const auto stream = owned(g_mime_stream_mem_new());
    g_mime_data_wrapper_write_to_stream(content, stream.get());
    const GByteArray* bytes = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(stream.get()));
    const auto parameter = [&](const char* name) {
        return or_empty(g_mime_object_get_content_type_parameter(part, name));
    };
    parts.push_back(
        {.bytes = std::string(bytes->data, bytes->data + bytes->len),
         .charset = parameter("charset"),
         .was_encoded = g_mime_data_wrapper_get_encoding(content) >= GMIME_CONTENT_ENCODING_BASE64,
         .is_html = is_of_type(part, "text", "html"),
         .breaks_words = g_ascii_strcasecmp(parameter("delsp").c_str(), "yes") == 0});
}

bool has_text(const MailPart& part) {
    return part.bytes.find_first_not_of(" \t\r\n") != std::string::npos;
}

void add_parts(GMimeObject* part, int depth, std::vector<MailPart>& parts) {
    constexpr int deepest = 16;
    if (depth > deepest) throw Error("a message's parts are nested more than 16 deep");
    if (GMIME_IS_MULTIPART(part)) {
        GMimeMultipart* whole = GMIME_MULTIPART(part);
        const int count = g_mime_multipart_get_count(whole);
        // All that stands before the first boundary is the prologue.
        if (count == 0) parts.push_back({.bytes = or_empty(g_mime_multipart_get_prologue(whole))});
        for (int i = 0; i < count; ++i) {
            const auto before = std::ssize(parts);
            add_parts(g_mime_multipart_get_part(whole, i), depth + 1, parts);
            if (is_of_type(part, "multipart", "alternative") &&
                std::any_of(parts.begin() + before, parts.end(), has_text))
                break;
        }
    } else if (GMIME_IS_MESSAGE_PART(part)) {
        GMimeMessage* inner = g_mime_message_part_get_message(GMIME_MESSAGE_PART(part));
        if (!inner) return;
        parts.push_back({.bytes = or_empty(g_mime_message_get_subject(inner))});
        add_parts(g_mime_message_get_mime_part(inner), depth + 1, parts);
    } else if (GMIME_IS_PART(part) && is_prose(part)) {
        add_prose(part, parts);
    }
}

/// Where the blank line after the headers is missing, GMime passes over the text, and tells of it.
void add_stray_line(gint64 /*offset*/, GMimeParserWarning warning, const gchar* line,
                    gpointer stray) {
    if (warning == GMIME_CRIT_INVALID_HEADER_NAME)
        (*static_cast<std::string*>(stray) += or_empty(line)) += '\n';
}

}  // namespace
}  // namespace lexatlas

extern "C" [[gnu::visibility("default")]] lexatlas::ParseMail lexatlas_parse_mail;

void lexatlas_parse_mail(std::string_view message, lexatlas::ParsedMail& mail) {
    using lexatlas::owned;
    [[maybe_unused]] static const bool ready = (g_mime_init(), true);
    const auto stream =
        owned(g_mime_stream_mem_new_with_buffer(std::to_address(message.begin()), message.size()));
    const auto parser = owned(g_mime_parser_new_with_stream(stream.get()));
    const std::unique_ptr<GMimeParserOptions, void (*)(GMimeParserOptions*)> options(
        g_mime_parser_options_new(), g_mime_parser_options_free);
    std::string stray;
    g_mime_parser_options_set_warning_callback(options.get(), lexatlas::add_stray_line, &stray);
    const auto parsed = owned(g_mime_parser_construct_message(parser.get(), options.get()));
    if (!parsed) throw lexatlas::Error("not a mail message, since it starts with no header");
    GMimeHeaderList* headers = g_mime_object_get_header_list(GMIME_OBJECT(parsed.get()));
    for (int i = 0; i < g_mime_header_list_get_count(headers); ++i) {
        GMimeHeader* header = g_mime_header_list_get_header_at(headers, i);
        mail.headers.emplace_back(g_mime_header_get_name(header),
                                  lexatlas::or_empty(g_mime_header_get_value(header)));
    }
    if (!stray.empty()) mail.parts.push_back({.bytes = stray});
    lexatlas::add_parts(g_mime_message_get_mime_part(parsed.get()), 0, mail.parts);
}
