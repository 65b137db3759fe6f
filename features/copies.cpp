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

/// The slot of a hash some way on, and then the hash in that of a nearer one.
void Copies::fetch_ahead(std::span<const std::uint64_t> hashes, std::size_t i) const {
    constexpr std::size_t ahead = 12;
    if (i + 2 * ahead >= hashes.size()) return;
    __builtin_prefetch(&slots_[hashes[i + 2 * ahead] & (slots_.size() - 1)]);
    if (const Index kind = slots_[hashes[i + ahead] & (slots_.size() - 1)]; kind != no_index)
        __builtin_prefetch(&hashes_[kind]);
}

void Copies::reserve(std::size_t documents) {
    if (2 * documents < slots_.size()) return;
    hashes_.reserve(documents);
    kinds_.reserve(documents);
    firsts_.reserve(documents);
    slots_ = Buffer<Index>(std::bit_ceil(3 * documents + 1));
    parallel_for(slots_.size(), [&](std::size_t at) { slots_[at] = no_index; });
    for (Index kind = 0; kind < hashes_.size(); ++kind) {
        fetch_ahead(hashes_, kind);
        slot_of(hashes_[kind]) = kind;
    }
}

std::vector<bool> Copies::add(std::span<const std::uint64_t> hashes) {
    if (const std::size_t most = hashes_.size() + hashes.size(); 2 * most >= slots_.size())
        reserve(2 * most);
    std::vector<bool> is_first(hashes.size());
    for (std::size_t i = 0; i < hashes.size(); ++i) {
        fetch_ahead(hashes, i);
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
