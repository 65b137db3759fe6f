#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/json.hpp"
#include "core/output_file.hpp"

namespace lexatlas {

/// The folders of views/pages, each as one file that still lacks its data.
extern const std::string_view map_page;
extern const std::string_view evaluation_page;
/// This one asks its server for the data.
extern const std::string_view label_page;

/// Writes a page, with what `write_data` writes in place of "@data".
void write_page(std::string_view page, OutputFile& file, const std::function<void()>& write_data);

/// JSON that can stand inside a script element, whatever its strings hold.
std::string page_json(const Json& value);

/// Text that can stand in an element of SVG or HTML.
std::string escape_markup(std::string_view text);

}  // namespace lexatlas
