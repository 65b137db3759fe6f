#pragma once

#include <memory>
#include <span>
#include <vector>

#include "compute/ops/feature_ops.hpp"
#include "features/tfidf/term_dictionary.hpp"
#include "tokenize/tokenizer.hpp"

namespace lexatlas {

/// One thread's tools for turning texts into term numbers.
class Numberer {
public:
    Numberer(TermOptions options, TermDictionary* dictionary);

    TermBatch number(const StringList& texts);

private:
    void append_runs(std::vector<Index>& numbers);

    std::unique_ptr<Tokenizer> tokenizer_;
    std::unique_ptr<Tokenizer> stemmer_;
    TermDictionary::Cursor cursor_;
    // The numbers of the runs of characters in recent words, which are most of the terms.
    StringSet stretches_;
    std::vector<Index> run_starts_{0};
    std::vector<Index> runs_;
};

std::span<const Index> terms_of(const TermBatch& batch, std::size_t document);
/// With `numbers[t]` for each term t, which is dropped where that is `no_index`.
TermBatch renumbered(const TermBatch& batch, std::span<const Index> numbers);
/// Drops the documents that are not `kept`.
void keep_only(const std::vector<bool>& kept, TermBatch& batch);

}  // namespace lexatlas
