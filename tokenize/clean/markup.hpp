#pragma once

#include <string>
#include <string_view>

namespace lexatlas {

/// The text with its entities decoded (also escaped or broken ones, such as "&amp;lt;" and "#39;")
/// and with tags, colour codes, URLs and base64 dropped. It is `text` itself where there are none,
/// else a view of `scratch`.
std::string_view strip_markup(std::string_view text, std::string& scratch);

}  // namespace lexatlas
