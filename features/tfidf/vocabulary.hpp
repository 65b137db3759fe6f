#pragma once

#include <span>
#include <string>
#include <vector>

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

/// Whether a job drops the stop words of its texts' languages.
bool uses_stop_lists(const FeatureOptions& options, Purpose purpose);

/// The filters that a job's options ask for. Bad options are refused before anything is read.
class TermFilter {
public:
    TermFilter(FeatureOptions options, Purpose purpose);

    /// `frequencies` counts the documents that hold each term of the dictionary. If no term is
    /// left, the error names `source` and the filter that took the last.
    [[nodiscard]] Vocabulary select(const TermDictionary& dictionary,
                                    std::span<const Index> frequencies, std::size_t documents,
                                    const std::string& source) const;

    /// Per term: whether `select` would keep it.
    [[nodiscard]] std::vector<bool> passes(const StringList& terms,
                                           std::span<const Index> frequencies,
                                           std::size_t documents) const;

private:
    [[nodiscard]] StringSet stop_stems() const;
    /// The fewest and the most documents that a term may be in.
    [[nodiscard]] std::pair<double, double> bounds(std::span<const Index> frequencies,
                                                   std::size_t documents) const;

    FeatureOptions options_;
    Purpose purpose_;
    StringList stop_words_;
};

/// Narrows a vocabulary to the `count` terms with the largest `totals`, and returns their counts.
SparseMatrix keep_commonest(std::size_t count, const SparseMatrix& counts,
                            std::span<const double> totals, Vocabulary& vocabulary);

}  // namespace lexatlas
