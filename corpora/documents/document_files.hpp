#pragma once

#include <optional>

#include "corpora/source.hpp"

namespace lexatlas {

/// A file that is one document, or a mailbox.
struct DocumentFile {
    std::string name{};  ///< For messages, and where it is read from unless `bytes` holds it.
    /// Its id. The first folder in it is its label, if `labelled`.
    Path relative{};
    bool labelled = true;
    std::optional<std::string> bytes{};
    std::size_t size = 0;
    bool skipped = false;  ///< It is no document, and is only counted.
    /// Where `bytes` are a piece of a large mailbox: the number of its first message, from 1.
    std::size_t first_message = 0;
};

Whereabouts whereabouts_of(const Path& relative);

/// Reads the files that `next_file` gives, until it gives none.
std::unique_ptr<Source> open_document_files(std::string name,
                                            std::function<std::optional<DocumentFile>()> next_file,
                                            const Reading& reading);

/// The files below a folder, in sorted order, with paths relative to it. A folder is entered once,
/// however many links lead to it.
std::vector<DocumentFile> list_folder(const Path& root, const Input& input);

}  // namespace lexatlas
