#include "features/tfidf/term_dictionary.hpp"

#include "core/parallel.hpp"

namespace lexatlas {
namespace {

/// The top bits, since the shards' own tables use the bottom ones.
std::size_t shard_of(std::uint64_t hash) {
    return hash >> 56;
}

}  // namespace

void TermDictionary::Cursor::append_numbers(const StringList& terms, std::vector<Index>& numbers,
                                            Tokenizer* stemmer) {
    // A run of terms is hashed first, so that their cache misses overlap.
    std::array<std::uint64_t, 32> hashes{};
    for (std::size_t first = 0; first < terms.size(); first += hashes.size()) {
        const std::size_t count = std::min(hashes.size(), terms.size() - first);
        for (std::size_t i = 0; i < count; ++i) {
            hashes[i] = hash_of(terms[first + i]);
            __builtin_prefetch(&recent_[hashes[i] % pairs]);
        }
        for (std::size_t i = 0; i < count; ++i) {
            Pair& pair = recent_[hashes[i] % pairs];
            const std::size_t way = pair.hashes[1] == hashes[i] ? 1 : 0;
            if (pair.hashes[way] == hashes[i] && pair.numbers[way] != no_index) {
                numbers.push_back(pair.numbers[way]);
                continue;
            }
            const std::string_view term =
                stemmer ? stemmer->stem(terms[first + i]) : terms[first + i];
            numbers.push_back(dictionary_.insert(term, stemmer ? hash_of(term) : hashes[i]));
            pair = {.hashes = {hashes[i], pair.hashes[0]},
                    .numbers = {numbers.back(), pair.numbers[0]}};
        }
    }
}

Index TermDictionary::insert(std::string_view term, std::uint64_t hash) {
    Shard& shard = shards_[shard_of(hash)];
    const std::scoped_lock lock(shard.mutex);
    const Index place = shard.terms.insert(term, hash);
    if (place == shard.numbers.size()) shard.numbers.push_back(size_++);
    return shard.numbers[place];
}

Index TermDictionary::find(std::string_view term) const {
    const Shard& shard = shards_[shard_of(hash_of(term))];
    const Index place = shard.terms.find(term);
    return place == no_index ? no_index : shard.numbers[place];
}

std::vector<std::string_view> TermDictionary::terms() const {
    std::vector<std::string_view> terms(size_);
    parallel_for(shards_.size(), [&](std::size_t s) {
        const Shard& shard = shards_[s];
        for (std::size_t i = 0; i < shard.numbers.size(); ++i)
            terms[shard.numbers[i]] = shard.terms[i];
    });
    return terms;
}

void TermDictionary::note_stem(std::string_view pair) {
    if (!notes_stems_) return;
    const std::uint64_t hash = hash_of(pair);
    Shard& shard = shards_[shard_of(hash)];
    const std::scoped_lock lock(shard.mutex);
    shard.stems.insert(pair, hash);
}

std::vector<std::string_view> TermDictionary::stems() const {
    std::vector<std::string_view> pairs;
    for (const Shard& shard : shards_) {
        for (std::size_t i = 0; i < shard.stems.size(); ++i) pairs.push_back(shard.stems[i]);
    }
    return pairs;
}

}  // namespace lexatlas
