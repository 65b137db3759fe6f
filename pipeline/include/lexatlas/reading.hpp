#pragma once

#include "lexatlas/documents.hpp"
#include "lexatlas/settings.hpp"

namespace lexatlas {

struct FileContents {
    std::vector<std::string> ids{};
    /// Texts or sparse vectors, their labels, and the kept fields. Any other call takes them.
    Documents documents{};
};

/// Reads `Documents::files` as the command does.
[[gnu::visibility("default")]] FileContents read_documents(const Documents& files,
                                                           const RunSettings& run = {});

}  // namespace lexatlas
