#include "features/tfidf/numberer.hpp"

#include <algorithm>
#include <utility>

namespace lexatlas {

Numberer::Numberer(TermOptions options, TermDictionary* dictionary) : cursor_(*dictionary) {
    const auto listener = [dictionary](std::string_view pair) { dictionary->note_stem(pair); };
    // Where terms are single words, the cursor's memory spares most of the stemming.
    if (options.max_ngram == 1 && options.max_characters == 0 && !options.stemmer.empty()) {
        stemmer_ = std::make_unique<Tokenizer>(options, listener);
        options.stemmer.clear();
    }
    tokenizer_ = std::make_unique<Tokenizer>(std::move(options), listener);
}

TermBatch Numberer::number(const StringList& texts) {
    TermBatch batch;
    batch.terms.reserve(runs_.empty() ? texts.bytes.size() / 5 : texts.bytes.size());
    for (std::size_t d = 0; d < texts.size(); ++d) {
        cursor_.append_numbers(tokenizer_->word_terms(texts[d]), batch.terms, stemmer_.get());
        append_runs(batch.terms);
        batch.ends.push_back(batch.terms.size());
    }
    return batch;
}

void Numberer::append_runs(std::vector<Index>& numbers) {
    constexpr std::size_t remembered = std::size_t{1} << 22;
    for (std::size_t first = 0, last = 0; first < tokenizer_->words_with_runs(); first = last) {
        if (runs_.size() > remembered) {
            stretches_ = {};
            runs_.clear();
            run_starts_.resize(1);
        }
        last = tokenizer_->stretch_end(first);
        const Index known = stretches_.insert(tokenizer_->stretch(first, last));
        if (known + 1 == run_starts_.size()) {
            cursor_.append_numbers(tokenizer_->runs_in(first, last), runs_);
            run_starts_.push_back(runs_.size());
        }
        numbers.insert(numbers.end(), runs_.begin() + run_starts_[known],
                       runs_.begin() + run_starts_[known + 1]);
    }
}

std::span<const Index> terms_of(const TermBatch& batch, std::size_t document) {
    const Index first = document == 0 ? 0 : batch.ends[document - 1];
    return std::span(batch.terms).subspan(first, batch.ends[document] - first);
}

TermBatch renumbered(const TermBatch& batch, std::span<const Index> numbers) {
    TermBatch result;
    result.terms.reserve(batch.terms.size());
    for (std::size_t d = 0; d < batch.ends.size(); ++d) {
        for (const Index term : terms_of(batch, d)) {
            if (numbers[term] != no_index) result.terms.push_back(numbers[term]);
        }
        result.ends.push_back(result.terms.size());
    }
    return result;
}

void keep_only(const std::vector<bool>& kept, TermBatch& batch) {
    Index size = 0;
    std::vector<Index> ends;
    for (std::size_t d = 0; d < kept.size(); ++d) {
        if (!kept[d]) continue;
        const std::span<const Index> terms = terms_of(batch, d);
        if (terms.data() != batch.terms.data() + size)
            std::ranges::copy(terms, batch.terms.data() + size);
        ends.push_back(size += terms.size());
    }
    batch.terms.resize(size);
    batch.ends = std::move(ends);
}

}  // namespace lexatlas
