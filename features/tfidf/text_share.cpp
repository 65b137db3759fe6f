#include "features/tfidf/text_share.hpp"

#include <algorithm>

#include "compute/schedule/sharing.hpp"
#include "features/tfidf/numberer.hpp"

namespace lexatlas {

void TextShare::add(std::size_t first, Records records, TermBatch terms) {
    pieces_.push_back({.first = first, .records = std::move(records), .hashes = {}});
    batches_.push_back(std::move(terms));
}

std::vector<TermBatch> TextShare::settle(const TermDictionary& dictionary, Collection& collection) {
    // Each rank numbers the terms in its own way, so documents are compared by the terms
    // themselves.
    const std::vector<std::string_view> terms = dictionary.terms();
    std::vector<std::uint64_t> term_hashes(terms.size());
    parallel_for(terms.size(), [&](std::size_t term) { term_hashes[term] = hash_of(terms[term]); });
    std::vector<std::size_t> firsts(pieces_.size());
    parallel_for(pieces_.size(), [&](std::size_t i) {
        firsts[i] = pieces_[i].first;
        std::vector<std::uint64_t> spelt;
        for (std::size_t d = 0; d < batches_[i].ends.size(); ++d) {
            spelt.clear();
            for (const Index term : terms_of(batches_[i], d)) spelt.push_back(term_hashes[term]);
            pieces_[i].hashes.push_back(hash_of_items<std::uint64_t>(spelt));
        }
    });

    std::vector<Piece> all = joined(gather(team_, std::move(pieces_)));
    std::ranges::sort(all, {}, &Piece::first);
    for (Piece& piece : all) {
        collection.records.append(std::exchange(piece.records, {}));
        collection.copies.add(piece.hashes);
    }
    collection.texts = std::move(collection.texts).gathered(team_);

    const std::vector<Index> distinct =
        from_leader(team_, [&] { return collection.copies.firsts(); });
    for (std::size_t i = 0; i < batches_.size(); ++i) {
        std::vector<bool> kept(batches_[i].ends.size());
        for (auto next = std::ranges::lower_bound(distinct, firsts[i]);
             next != distinct.end() && *next < firsts[i] + kept.size(); ++next) {
            kept[*next - firsts[i]] = true;
            collection.numbers.push_back(next - distinct.begin());
        }
        keep_only(kept, batches_[i]);
    }
    return std::move(batches_);
}

std::vector<Index> TextShare::frequencies(TermDictionary& dictionary,
                                          std::vector<Index> own) const {
    own.resize(dictionary.size());
    if (team_.alone()) return own;
    StringList terms;
    for (const std::string_view term : dictionary.terms()) terms.push_back(term);

    std::vector<Index> all;
    TermDictionary::Cursor cursor(dictionary);
    for (const auto& [theirs, counts] :
         gather_all(team_, std::pair(std::move(terms), std::move(own)))) {
        std::vector<Index> numbers;
        cursor.append_numbers(theirs, numbers);
        all.resize(dictionary.size());
        for (std::size_t i = 0; i < numbers.size(); ++i) all[numbers[i]] += counts[i];
    }
    return all;
}

std::vector<double> TextShare::totals(const SparseMatrix& counts) const {
    std::vector<double> all(counts.width);
    for (const std::vector<double>& theirs : gather_all(team_, column_totals(counts)))
        std::ranges::transform(all, theirs, all.begin(), std::plus{});
    return all;
}

}  // namespace lexatlas
