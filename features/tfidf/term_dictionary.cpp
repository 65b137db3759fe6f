#include "features/tfidf/term_dictionary.hpp"

#include <mutex>
#include <utility>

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
        for (std::size_t i = 0; i < count && !stemmer; ++i) {
            if (recent_[hashes[i] % pairs].find(hashes[i]) == no_index)
                dictionary_.shards_[shard_of(hashes[i])].prefetch(hashes[i]);
        }
        for (std::size_t i = 0; i < count; ++i) {
            Pair& pair = recent_[hashes[i] % pairs];
            if (const Index number = pair.find(hashes[i]); number != no_index) {
                numbers.push_back(number);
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

std::size_t TermDictionary::Shard::place_of(std::uint64_t hash) const {
    std::size_t at = hash & (slots.size() - 1);
    while (slots[at].number != no_index && slots[at].hash != hash)
        at = (at + 1) & (slots.size() - 1);
    return at;
}

void TermDictionary::Shard::grow() {
    for (const Slot& slot : std::exchange(slots, std::vector<Slot>(2 * slots.size()))) {
        if (slot.number != no_index) slots[place_of(slot.hash)] = slot;
    }
    first_slot = slots.data();
    mask = slots.size() - 1;
}

void TermDictionary::Shard::prefetch(std::uint64_t hash) const {
    const std::size_t at = hash & mask;
    __builtin_prefetch(first_slot + at);
    __builtin_prefetch(&mutex, 1);
}

Index TermDictionary::insert(std::string_view term, std::uint64_t hash) {
    Shard& shard = shards_[shard_of(hash)];
    const std::scoped_lock lock(shard.mutex);
    if (3 * shard.numbers.size() >= 2 * shard.slots.size()) shard.grow();
    Shard::Slot& slot = shard.slots[shard.place_of(hash)];
    if (slot.number == no_index) {
        slot = {.hash = hash, .number = size_++};
        shard.terms.push_back(term);
        shard.numbers.push_back(slot.number);
    }
    return slot.number;
}

Index TermDictionary::find(std::string_view term) const {
    const std::uint64_t hash = hash_of(term);
    const Shard& shard = shards_[shard_of(hash)];
    return shard.slots[shard.place_of(hash)].number;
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
