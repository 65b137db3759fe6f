#pragma once

#include <bitset>

#include "som/describe/wording.hpp"

namespace lexatlas {

/// Some of the texts that a topic is named from.
using TextSet = std::bitset<512>;
/// Some of the terms that it may be named with.
using KeySet = std::bitset<48>;

/// How a topic's texts use one of its key terms.
struct KeyUse {
    TextSet texts{};
    /// How many of them are left if those with the same words around it, such as a signature or a
    /// quotation, count as one.
    std::size_t contexts = 0;
};

/// A run of words that starts and ends with key terms and has no other terms, or a key term alone.
struct KeyPhrase {
    KeySet keys{};
    /// The texts with these keys so close together, in any order, counted as `contexts` are.
    std::size_t contexts = 0;
    /// From 0 for a piece torn from a longer phrase ("flights to New") to 1.
    double wholeness = 1;
    /// From 0 for what is used as a verb or an adjective to 1.
    double as_noun = 1;
    bool is_name = false;  ///< Of a person, a place or a product.
    /// Those to spell it by.
    std::vector<Wording::Use> uses{};
};

struct KeyPhrases {
    std::vector<KeyUse> keys{};
    std::vector<KeyPhrase> phrases{};
};

/// Those that several of the texts have. There must be no more texts and keys than the sets hold.
KeyPhrases find_phrases(std::span<const Wording::Text* const> texts, std::span<const Index> keys);

}  // namespace lexatlas
