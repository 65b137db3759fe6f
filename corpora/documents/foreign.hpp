#pragma once

#include "core/file.hpp"

namespace lexatlas {

/// Refuses a file whose name promises a format that is not read, with a way to convert it. Its
/// markup would otherwise be taken for words, and each of its lines for a document.
void refuse_foreign_document(const Path& path);

}  // namespace lexatlas
