#pragma once

#include <unicode/umachine.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/buffer.hpp"
#include "core/json.hpp"

namespace lexatlas::subwords {

/// Cuts a word into the pieces whose scores have the highest sum (Kudo 2018). Ties and rounding are
/// those of the `tokenizers` package, whose ids differ from SentencePiece's on some texts.
class Unigram {
public:
    explicit Unigram(const Json& model);

    void append_ids(std::string_view word, std::vector<Index>& ids) const;
    [[nodiscard]] std::size_t size() const { return scores_.size(); }

private:
    /// Of a trie that lies in a hash table. A node's number is its slot.
    struct Node {
        Index parent = no_index;  ///< Of a free slot.
        UChar32 character = 0;
        Index id = no_index;
    };
    /// The hash is of the characters so far, so a step's slot is known before the last has loaded.
    struct Walk {
        Index node = no_index - 1;
        std::uint64_t hash = 0;
    };

    /// Moves to the child for a character, or to the free slot where it would be.
    void step(Walk& walk, UChar32 character) const;

    Buffer<Node> nodes_;
    std::vector<double> scores_;
    Index unknown_ = no_index;
    double unknown_score_ = 0;
};

}  // namespace lexatlas::subwords
