#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "corpora/fields.hpp"

// The formats that hold one record a line.

namespace lexatlas {

/// Adds the record on a line that is not blank to a chunk. If it throws an `Error`, it has added
/// nothing. Each chunk has its own copy.
using LineParser = std::function<void(std::string_view line, ParsedChunk& chunk)>;

/// The fields of the first records, in order of appearance.
std::vector<std::string> json_field_names(std::string_view lines);
LineParser json_line_parser(FieldChoice fields);
/// For a file whose fields are unknown: says what is wrong with the line.
[[noreturn]] void refuse_json_line(std::string_view line, ParsedChunk& chunk);

/// `label index:value ...`. Index i is column i, so both zero- and one-based files keep theirs.
bool looks_like_libsvm(std::string_view line);
LineParser libsvm_line_parser();

}  // namespace lexatlas
