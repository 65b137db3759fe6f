#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string_view>
#include <vector>

#include "core/strings.hpp"

namespace lexatlas {

/// Numbers the terms that many threads meet. The numbers depend on timing, so they last only until
/// the vocabulary is sorted.
class TermDictionary {
public:
    /// One thread's way in. It remembers recent terms by their hash, and so seldom takes a lock.
    class Cursor {
    public:
        explicit Cursor(TermDictionary& dictionary) : dictionary_(dictionary) {}

        Index number_of(std::string_view term) {
            const std::uint64_t hash = hash_of(term);
            Recent& recent = recent_[hash % recent_terms];
            if (recent.hash != hash || recent.number == no_index) {
                recent = {.hash = hash, .number = dictionary_.insert(term, hash)};
            }
            return recent.number;
        }

    private:
        struct Recent {
            std::uint64_t hash = 0;
            Index number = no_index;
        };
        static constexpr std::size_t recent_terms = 1 << 16;

        TermDictionary& dictionary_;
        std::vector<Recent> recent_ = std::vector<Recent>(recent_terms);
    };

    [[nodiscard]] std::size_t size() const { return size_; }

    // These two are for when all threads have finished.
    [[nodiscard]] Index find(std::string_view term) const;
    [[nodiscard]] std::vector<std::string_view> terms() const;

private:
    struct alignas(64) Shard {
        std::mutex mutex;
        StringSet terms;
        std::vector<Index> numbers;
    };

    Index insert(std::string_view term, std::uint64_t hash);

    std::array<Shard, 256> shards_;
    std::atomic<Index> size_ = 0;
};

}  // namespace lexatlas
