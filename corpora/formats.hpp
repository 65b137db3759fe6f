#pragma once

#include <string_view>

#include "core/file.hpp"
#include "corpora/options.hpp"

namespace lexatlas {

constexpr bool is_one_document(InputFormat format) {
    return format >= InputFormat::text;
}

/// The format that a file's name promises, or `automatic`.
InputFormat format_by_name(const Path& path);

/// The format of a file of records, from its name where that tells, else from its first text.
InputFormat format_of_records(const Path& path, std::string_view start, const Input& input);

/// Files in a folder that are never documents: hidden ones, pictures and the like.
bool is_never_a_document(const Path& relative);

/// Text has few control characters; compressed and binary data is a tenth or more of them.
bool is_binary(std::string_view text);

}  // namespace lexatlas
