#pragma once

#include "core/journal.hpp"
#include "corpora/documents.hpp"
#include "svm/options.hpp"

namespace lexatlas {

/// What training documents' labels ask of a model.
struct Targets {
    /// The classes, sorted so that the order of the documents does not matter.
    StringList names{};
    /// The documents that have a label and do not weigh 0, and for each of those
    std::vector<Index> documents{};
    SparseMatrix classes{};           ///< its classes, of which there may be none at all,
    std::vector<double> values{};     ///< or its value,
    std::vector<float> counts{};      ///< and its weight, if any are given.
    std::vector<Index> unlabelled{};  ///< The documents that have no label.
    bool allows_none = false;         ///< Some documents are known to have none of several labels.

    [[nodiscard]] bool multi_label() const {
        return allows_none || classes.nonzeros() > documents.size();
    }
};

/// Warns of labels that differ only in case. `weights` may be empty.
Targets read_targets(const Records& records, std::span<const float> weights, SvmType type,
                     const std::string& source, Journal& journal);

/// The label of document `d` as a number, or an error that names the document.
double numeric_label(const Records& records, std::size_t d, const std::string& source);

/// The numbers of a document's labels, each once. Those that are new are added to `known`.
std::vector<Index> classes_of(std::string_view labels, StringSet& known);

}  // namespace lexatlas
