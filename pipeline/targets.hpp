#pragma once

#include "core/journal.hpp"
#include "corpora/documents.hpp"
#include "svm/options.hpp"

namespace lexatlas {

/// What training documents' labels ask of a model.
struct Targets {
    /// The classes, sorted so that the order of the documents does not matter.
    StringList names{};
    /// Per document: its class, 0 where there are no classes, or `no_index` if it has no label.
    std::vector<Index> classes{};
    std::vector<double> values{};  ///< For regression.
};

/// Warns of documents with no label, and of labels that differ only in case.
Targets read_targets(const Records& records, SvmType type, const std::string& source,
                     Journal& journal);

/// The label of document `d` as a number, or an error that names the document.
double numeric_label(const Records& records, std::size_t d, const std::string& source);

/// The label of document `d`, or an error if it has several.
std::string_view single_label(const Records& records, std::size_t d, const std::string& source);

}  // namespace lexatlas
