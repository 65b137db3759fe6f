#pragma once

#include "som/describe/topic.hpp"
#include "som/describe/wording.hpp"

namespace lexatlas {

struct Name {
    Phrase phrase{};  ///< Its terms are sorted. A list has none.
    double merit = 0;
};

/// What a topic could be called, the best first: a phrase from its `texts`, two for its halves or,
/// where none covers them, a list of its telling `terms`. `scores` are those of all its terms.
std::vector<Name> propose_names(const Topic& topic, const SparseRow& scores,
                                std::span<const std::string> terms,
                                const std::vector<const Wording::Text*>& texts,
                                const Wording& wording, std::string_view conjunction);

/// The texts' word for "and", with the spaces that it needs.
std::string conjunction_of(const Wording& wording);

}  // namespace lexatlas
