#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "corpora/options.hpp"

// The text in files that are one document each.

namespace lexatlas {

struct ExtractedText {
    std::string text;
    std::size_t bad_bytes;  ///< Sequences that were replaced.
};

/// Nothing if a file that should be text is binary.
/// Throws an `Error`, with no file name in it, if the file cannot be read.
std::optional<ExtractedText> extract_text(std::string_view bytes, InputFormat format,
                                          const std::string& encoding);

/// What a reader of the page sees, with its title.
std::string text_of_html(std::string_view utf8);

/// The colon after the name of the mail header that opens `text`, or npos if none opens it.
std::size_t find_header_colon(std::string_view text);

/// The subject and the text parts of a MIME message; of alternatives, the first with any text.
/// Where it is already `decoded`, the character sets that it names apply only to encoded parts.
std::string text_of_mail(std::string_view message, bool decoded);

}  // namespace lexatlas
