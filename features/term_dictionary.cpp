#include "features/term_dictionary.hpp"

namespace lexatlas {
namespace {

/// The top bits, since the shards' own tables use the bottom ones.
std::size_t shard_of(std::uint64_t hash) {
    return hash >> 56;
}

}  // namespace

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
    for (const Shard& shard : shards_) {
        for (std::size_t i = 0; i < shard.numbers.size(); ++i)
            terms[shard.numbers[i]] = shard.terms[i];
    }
    return terms;
}

}  // namespace lexatlas
