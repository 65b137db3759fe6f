#pragma once

#include <string>
#include <string_view>

namespace lexatlas {

/// A text from its title or first sentence on: without the mail header, fields, licence tags,
/// directives, rules, quotations, greeting and tags that stand before it. All of it, if it has
/// nothing else.
std::string_view from_first_sentence(std::string_view text);

/// The start of that as one line with no markup, or of a mail its subject. It has `most_bytes` or
/// somewhat more, if the text does.
std::string gist_of(std::string_view text, std::size_t most_bytes);

}  // namespace lexatlas
