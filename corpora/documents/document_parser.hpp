#pragma once

#include <span>

#include "corpora/documents/document_files.hpp"
#include "corpora/documents/mail_fields.hpp"

namespace lexatlas {

/// Turns files into documents, on any thread.
class DocumentParser {
public:
    explicit DocumentParser(const Reading& reading) : input_(reading.input), fields_(reading) {}

    [[nodiscard]] InputFormat format_of(const DocumentFile& file) const;
    [[nodiscard]] bool has_fields() const { return fields_.keeps_headers(); }
    /// Refuses options that name a field which none of the first files has.
    void require_fields(std::span<const DocumentFile> files, const std::string& source) const;

    /// A file that is no document, or cannot be read, is added to the chunk's trouble.
    void add(const DocumentFile& file, ParsedChunk& chunk) const;

private:
    bool add_documents(const DocumentFile& file, ParsedChunk& chunk) const;
    void add_messages(std::string_view text, const DocumentFile& file, ParsedChunk& chunk) const;
    void add_text(const ExtractedText& found, const std::string& name, const Whereabouts& place,
                  ParsedChunk& chunk) const;

    const Input& input_;
    MailFields fields_;
};

}  // namespace lexatlas
