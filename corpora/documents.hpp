#pragma once

#include <string>
#include <string_view>

#include "core/matrix.hpp"
#include "core/strings.hpp"

namespace lexatlas {

/// Joins the labels of a document that has several.
inline constexpr char label_separator = '\x1F';
/// The labels of a document that is known to have none. Only a job that requires labels gets this.
inline constexpr std::string_view none_of_the_labels{&label_separator, 1};

/// What identifies documents and travels with them to the results.
struct Records {
    StringList ids{};
    StringList labels{};  ///< Empty where there is none.
    StringList kept{};    ///< Documents x kept fields.
    StringList cells{};   ///< Documents x feature fields.

    [[nodiscard]] std::size_t size() const { return ids.size(); }
    void append(const Records& other) {
        ids.append(other.ids);
        labels.append(other.labels);
        kept.append(other.kept);
        cells.append(other.cells);
    }
    void serialize(auto& archive) { archive(ids, labels, kept, cells); }
};

/// Consecutive documents: either texts, in valid UTF-8, or vectors.
struct DocumentBatch {
    Records records{};
    StringList texts{};
    Matrix vectors{};
    /// The input has paused here, so whoever is waiting should get the results so far.
    bool paused = false;
    /// Where ranks share the input: the number of its first document in the whole.
    std::size_t first = 0;

    /// Appends document `d` of another batch, with the first `kept_fields` of its kept fields.
    void append(const DocumentBatch& other, std::size_t d, std::size_t kept_fields);
};

/// Documents that a program has in memory. Dense vectors stay where it has them.
struct HeldDocuments : DocumentBatch {
    std::span<const float> dense{};
    std::size_t dense_width = 0;
    /// Those of the records' cells. Documents that have cells have texts too, if only empty ones.
    std::vector<std::string> field_names{};
};

/// One spelling for each class: without the blanks around it, and "1" for "1.0" and "+1".
std::string_view canonical_label(std::string_view label);

/// A document's labels as files show them: "a;b".
std::string shown_labels(std::string_view labels);

/// Adds the labels in a field to those in `labels`, canonical and with their accents composed.
/// The field may be a list, as JSON or Python writes one.
void append_labels(std::string_view field, std::optional<char> separator, std::string& labels);

}  // namespace lexatlas
