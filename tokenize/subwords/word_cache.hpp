#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "core/buffer.hpp"

namespace lexatlas::subwords {

/// The ids of the short words that one thread has met lately. Most of any text is a few thousand
/// words, and each then costs one line of the processor's cache.
class WordCache {
public:
    /// As `model.append_ids`. The model is always the same, and the word is not empty.
    template <class Model>
    void append_ids(const Model& model, std::string_view word, std::vector<Index>& ids) {
        if (word.size() > sizeof(Key)) {
            model.append_ids(word, ids);
            return;
        }
        const Key key = key_of(word);
        constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
        const std::uint64_t hash = (((key[0] * odd + key[1]) * odd + key[2]) + word.size()) * odd;
        Entry& entry = entries_[hash >> (64 - slot_bits)];
        const std::uint64_t difference = (entry.key[0] ^ key[0]) | (entry.key[1] ^ key[1]) |
                                         (entry.key[2] ^ key[2]) | (entry.bytes ^ word.size());
        if (difference == 0) {
            for (std::size_t i = 0; i < entry.count; ++i) ids.push_back(entry.ids[i]);
            return;
        }
        const std::size_t before = ids.size();
        model.append_ids(word, ids);
        const std::size_t count = ids.size() - before;
        if (count > entry.ids.size()) return;
        entry.key = key;
        entry.bytes = word.size();
        entry.count = count;
        std::copy_n(ids.data() + before, count, entry.ids.begin());
    }

private:
    using Key = std::array<std::uint64_t, 3>;
    struct Entry {
        Key key{};
        std::uint16_t bytes = 0;
        std::uint16_t count = 0;
        std::array<Index, 9> ids{};
    };
    static_assert(sizeof(Entry) == 64);
    static constexpr int slot_bits = 15;

    /// The start, the middle and the end, which overlap so as to cover the word without a loop.
    template <class Part>
    static Key thirds(std::string_view word) {
        const auto part = [&](std::size_t at) {
            Part bits = 0;
            std::memcpy(&bits, word.data() + at, sizeof bits);
            return bits;
        };
        const std::size_t last = word.size() - sizeof(Part);
        return {part(0), part(last / 2), part(last)};
    }
    static Key key_of(std::string_view word) {
        if (word.size() < 4) return thirds<std::uint8_t>(word);
        return word.size() <= 12 ? thirds<std::uint32_t>(word) : thirds<std::uint64_t>(word);
    }

    Buffer<Entry> entries_ = Buffer<Entry>(std::size_t{1} << slot_bits);
};

}  // namespace lexatlas::subwords
