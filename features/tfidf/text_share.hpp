#pragma once

#include <vector>

#include "core/team.hpp"
#include "features/collection.hpp"
#include "features/tfidf/term_dictionary.hpp"

namespace lexatlas {

/// One rank's share of the texts, and what the ranks must agree on for their vectors to be those of
/// one process: the copies, the vocabulary and its counts.
class TextShare {
public:
    explicit TextShare(Team& team) : team_(team) {}

    /// Documents from number `first` on.
    void add(std::size_t first, Records records, TermBatch terms, StringList to_encode);

    /// Gives the leader's `collection` the records, copies and texts of all ranks, and each rank's
    /// its `numbers`. Returns the terms of this rank's documents that are no copy of an earlier
    /// one.
    std::vector<TermBatch> settle(const TermDictionary& dictionary, bool records_stay,
                                  Collection& collection);

    /// Adds the other ranks' terms to the dictionary, and their documents to `own` frequencies.
    std::vector<Index> frequencies(TermDictionary& dictionary, std::vector<Index> own) const;
    /// The column totals of all ranks' counts.
    [[nodiscard]] std::vector<double> totals(const SparseMatrix& counts) const;

private:
    /// Per piece and document.
    [[nodiscard]] std::vector<std::vector<std::uint64_t>> hashes(
        const TermDictionary& dictionary) const;

    Team& team_;
    RecordShare records_;
    // Per piece.
    std::vector<TermBatch> batches_;
    std::vector<StringList> to_encode_;
};

}  // namespace lexatlas
