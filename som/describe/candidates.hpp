#pragma once

#include "som/describe/phrases.hpp"
#include "som/describe/topic.hpp"

namespace lexatlas {

/// A phrase that may be a topic's name, or a part of it.
struct Candidate {
    Phrase phrase{};  ///< With its key terms.
    KeySet keys{};
    TextSet texts{};  ///< Those that have the key that weighs most.
    std::size_t words = 1;
    bool is_one_word = true;  ///< Of content, to a reader.
    double as_noun = 0;
    double merit = 0;
};

/// The best first. `scores` are the topic's terms', and `texts` as many of its own as a set holds.
std::vector<Candidate> find_candidates(const Topic& topic, const SparseRow& scores,
                                       std::span<const Wording::Text* const> texts,
                                       const Wording& wording);

}  // namespace lexatlas
