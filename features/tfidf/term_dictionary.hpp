#pragma once

#include <tbb/spin_mutex.h>

#include <array>
#include <atomic>
#include <string_view>
#include <vector>

#include "core/strings.hpp"
#include "tokenize/tokenizer.hpp"

namespace lexatlas {

/// Numbers the terms that many threads meet. The numbers depend on timing, so they last only until
/// the vocabulary is sorted.
class TermDictionary {
public:
    /// One thread's way in. It remembers recent terms by their hash, and so seldom takes a lock.
    class Cursor {
    public:
        explicit Cursor(TermDictionary& dictionary) : dictionary_(dictionary) {}

        /// With a `stemmer`, a term's number is that of its stem. It is asked only about the terms
        /// that are not remembered.
        void append_numbers(const StringList& terms, std::vector<Index>& numbers,
                            Tokenizer* stemmer = nullptr);

    private:
        /// The newer first.
        struct alignas(32) Pair {
            std::array<std::uint64_t, 2> hashes{};
            std::array<Index, 2> numbers{no_index, no_index};

            [[nodiscard]] Index find(std::uint64_t hash) const {
                if (hashes[1] == hash) return numbers[1];
                return hashes[0] == hash ? numbers[0] : no_index;
            }
        };
        static constexpr std::size_t pairs = 1 << 16;

        TermDictionary& dictionary_;
        std::vector<Pair> recent_ = std::vector<Pair>(pairs);
    };

    explicit TermDictionary(bool notes_stems = false) : notes_stems_(notes_stems) {}

    [[nodiscard]] std::size_t size() const { return size_; }

    // These two are for when all threads have finished.
    [[nodiscard]] Index find(std::string_view term) const;
    [[nodiscard]] std::vector<std::string_view> terms() const;

    /// Remembers how a word was stemmed, as "word stem", if it `notes_stems`.
    void note_stem(std::string_view pair);
    /// Those pairs, in no order.
    [[nodiscard]] std::vector<std::string_view> stems() const;

private:
    /// An open hash table. Terms are told apart by their 64-bit hashes alone, so that finding one
    /// costs one cache miss.
    struct alignas(64) Shard {
        struct Slot {
            std::uint64_t hash = 0;
            Index number = no_index;
        };

        [[nodiscard]] std::size_t place_of(std::uint64_t hash) const;
        void grow();
        /// Needs no lock. A stale address does no harm.
        void prefetch(std::uint64_t hash) const;

        std::vector<Slot> slots = std::vector<Slot>(16);
        std::atomic<const Slot*> first_slot = slots.data();
        std::atomic<std::size_t> mask = slots.size() - 1;
        alignas(64) tbb::spin_mutex mutex;
        StringList terms;
        std::vector<Index> numbers;
        StringSet stems;
    };

    Index insert(std::string_view term, std::uint64_t hash);

    std::array<Shard, 256> shards_;
    std::atomic<Index> size_ = 0;
    bool notes_stems_;
};

}  // namespace lexatlas
