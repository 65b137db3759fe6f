#include "features/copies.hpp"

#include <bit>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace lexatlas {

Copies::Copies(const Matrix& documents) {
    std::vector<std::uint64_t> hashes(documents.rows());
    parallel_for(hashes.size(), [&](std::size_t d) {
        hashes[d] =
            hash_of_items(documents.row(d).columns) + 3 * hash_of_items(documents.row(d).values);
    });
    add(hashes);
}

Copies Copies::none(std::size_t documents) {
    Copies copies;
    copies.kinds_ = copies.firsts_ = sequence(documents);
    return copies;
}

Index& Copies::slot_of(std::uint64_t hash) {
    for (std::size_t at = hash;; ++at) {
        Index& slot = slots_[at & (slots_.size() - 1)];
        if (slot == no_index || hashes_[slot] == hash) return slot;
    }
}

std::vector<bool> Copies::add(std::span<const std::uint64_t> hashes) {
    constexpr std::size_t ahead = 16;
    if (const std::size_t most = hashes_.size() + hashes.size(); 4 * most >= slots_.size()) {
        slots_.assign(std::bit_ceil(12 * most + 1), no_index);
        for (Index kind = 0; kind < hashes_.size(); ++kind) slot_of(hashes_[kind]) = kind;
    }
    std::vector<bool> is_first(hashes.size());
    for (std::size_t i = 0; i < hashes.size(); ++i) {
        if (i + ahead < hashes.size())
            __builtin_prefetch(&slots_[hashes[i + ahead] & (slots_.size() - 1)]);
        Index& kind = slot_of(hashes[i]);
        if (kind == no_index) {
            is_first[i] = true;
            kind = firsts_.size();
            firsts_.push_back(kinds_.size());
            hashes_.push_back(hashes[i]);
        }
        kinds_.push_back(kind);
    }
    return is_first;
}

void Copies::seal() {
    slots_ = Buffer<Index>();
    hashes_ = std::vector<std::uint64_t>();
}

}  // namespace lexatlas
