#pragma once

#include <span>

#include "corpora/documents/extraction.hpp"
#include "corpora/source.hpp"

namespace lexatlas {

/// Makes documents of files and messages. A message's fields are its headers, in any letter case,
/// and "body". Each document also has "id" and "label", from its place.
class MailFields {
public:
    explicit MailFields(const Reading& reading)
        : input_(reading.input), reads_labels_(reading.labels != LabelUse::ignored) {}

    /// Whether any but "id" and "label" are kept: see `Source::has_fields`.
    [[nodiscard]] bool keeps_headers() const;
    /// Whether options name any others at all.
    [[nodiscard]] bool names_headers() const { return !named_headers(true).empty(); }
    /// Refuses the options unless each header that they name is in one of the first documents.
    void require_among(std::span<const Headers> documents, const std::string& source) const;

    void add(const ExtractedText& document, const Whereabouts& place, ParsedChunk& chunk) const;

private:
    [[nodiscard]] std::vector<std::string> named_headers(bool is_mail) const;

    const Input& input_;
    bool reads_labels_;
};

}  // namespace lexatlas
