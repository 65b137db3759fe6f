#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "corpora/documents/gmime_module.hpp"
#include "corpora/options.hpp"

// The text in files that are one document each. What cannot be read throws an `Error`, with no file
// name in it. `encoding` is the user's, and goes before any that a document declares.

namespace lexatlas {

struct ExtractedText {
    std::string text{};         ///< Valid UTF-8.
    std::size_t bad_bytes = 0;  ///< Sequences that were replaced.
    Headers headers{};          ///< Of a mail, whose subject is not in `text`.
};

/// Whether such a document is itself a zip archive.
constexpr bool is_package(InputFormat format) {
    using enum InputFormat;
    return format == docx || format == pptx || format == odt || format == epub;
}

/// Nothing if a file that should be text is binary.
std::optional<ExtractedText> extract_text(std::string_view bytes, InputFormat format,
                                          const std::string& encoding);

/// What a reader of the page sees, with its title. Where it is already `decoded`, the character set
/// that it declares does not apply.
ExtractedText text_of_html(std::string html, bool decoded);
/// Where it is already `decoded`, the character sets that it names apply only to encoded parts.
ExtractedText text_of_mail(std::string_view message, bool decoded);
/// None, for what is no message.
Headers headers_of(std::string_view message);
std::string text_of_package(std::string_view bytes, InputFormat format);
std::string text_of_pdf(std::string_view bytes);

/// Decodes text by the name of a character set, as mailers and browsers take that name.
std::string from_charset(std::string_view bytes, std::string_view charset);

}  // namespace lexatlas
