#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/journal.hpp"
#include "features/options.hpp"
#include "features/tfidf/term_dictionary.hpp"

namespace lexatlas {

/// The terms that pass the filters, in the order of their bytes.
struct Vocabulary {
    StringList terms{};
    std::vector<float> idf{};
    /// Per number in the dictionary: its place among `terms`, or `no_index`.
    std::vector<Index> columns{};
};

/// The filters that a job's options ask for. Bad options are refused before anything is read.
class TermFilter {
public:
    TermFilter(FeatureOptions options, Purpose purpose);

    /// `frequencies` counts the documents that hold each term of the dictionary. If no term is
    /// left, the error names `source` and the filter that took the last.
    [[nodiscard]] Vocabulary select(const TermDictionary& dictionary,
                                    std::span<const Index> frequencies, std::size_t documents,
                                    const std::string& source, Journal& journal) const;

private:
    FeatureOptions options_;
    Purpose purpose_;
    StringList stop_words_;
    bool detect_languages_ = false;
};

/// Narrows a vocabulary to the `count` terms with the largest `totals`, and returns their counts.
SparseMatrix keep_commonest(std::size_t count, const SparseMatrix& counts,
                            std::span<const double> totals, Vocabulary& vocabulary);

}  // namespace lexatlas
