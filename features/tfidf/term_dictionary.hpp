#pragma once

#include <array>
#include <atomic>
#include <mutex>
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
    struct alignas(64) Shard {
        std::mutex mutex;
        StringSet terms;
        std::vector<Index> numbers;
        StringSet stems;
    };

    Index insert(std::string_view term, std::uint64_t hash);

    std::array<Shard, 256> shards_;
    std::atomic<Index> size_ = 0;
    bool notes_stems_;
};

}  // namespace lexatlas
