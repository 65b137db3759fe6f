#include "features/tfidf/text_share.hpp"

#include <algorithm>

#include "core/collectives.hpp"
#include "features/tfidf/numberer.hpp"

namespace lexatlas {

namespace {

/// For each of this rank's documents in one round: its number among the distinct ones, or
/// `no_index` for a copy. The leader keeps the `copies`.
std::vector<Index> number_distinct(std::vector<std::uint64_t> hashes, Copies& copies, Team& team) {
    std::vector<std::vector<Index>> numbers(team.size());
    for (std::size_t rank = 0; const auto& theirs : gather(team, std::move(hashes))) {
        Index next = copies.firsts().size();
        for (const bool is_first : copies.add(theirs))
            numbers[rank].push_back(is_first ? next++ : no_index);
        ++rank;
    }
    return std::move(trade(team, [&](std::size_t rank) { return numbers[rank]; }).front());
}

}  // namespace

void TextShare::add(std::size_t first, Records records, TermBatch terms, StringList to_encode) {
    records_.pieces.push_back({.first = first, .records = std::move(records)});
    batches_.push_back(std::move(terms));
    to_encode_.push_back(std::move(to_encode));
}

// Each rank numbers the terms in its own way, so documents are compared by the terms themselves.
std::vector<std::vector<std::uint64_t>> TextShare::hashes(const TermDictionary& dictionary) const {
    const std::vector<std::string_view> terms = dictionary.terms();
    std::vector<std::uint64_t> term_hashes(terms.size());
    parallel_for(terms.size(), [&](std::size_t term) { term_hashes[term] = hash_of(terms[term]); });
    std::vector<std::vector<std::uint64_t>> all(batches_.size());
    parallel_for(all.size(), [&](std::size_t i) {
        std::vector<std::uint64_t> spelt;
        for (std::size_t d = 0; d < batches_[i].ends.size(); ++d) {
            spelt.clear();
            for (const Index term : terms_of(batches_[i], d)) spelt.push_back(term_hashes[term]);
            if (!to_encode_[i].empty()) spelt.push_back(hash_of(to_encode_[i][d]));
            all[i].push_back(hash_of_items<std::uint64_t>(spelt));
        }
    });
    return all;
}

std::vector<TermBatch> TextShare::settle(const TermDictionary& dictionary, bool records_stay,
                                         Collection& collection) {
    for (std::size_t i = 0; std::vector<std::uint64_t>& piece : hashes(dictionary)) {
        const std::vector<Index> numbers =
            number_distinct(std::move(piece), collection.copies, team_);
        const StringList texts = std::move(to_encode_[i]);
        std::vector<bool> kept(numbers.size());
        for (std::size_t d = 0; d < numbers.size(); ++d) {
            if (numbers[d] == no_index) continue;
            kept[d] = true;
            collection.numbers.push_back(numbers[d]);
            if (!texts.empty()) collection.to_encode.push_back(texts[d]);
        }
        keep_only(kept, batches_[i++]);
    }
    collection.copies.seal();
    collection.texts = std::move(collection.texts).gathered(team_);

    RecordShare own = std::move(records_);
    collection.records = records_stay ? own.gather_sample(team_) : own.gather(team_);
    if (records_stay) collection.own_records = std::move(own);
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
