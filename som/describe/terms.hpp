#pragma once

#include "som/describe/wording.hpp"
#include "som/map_model.hpp"

namespace lexatlas {

/// Whether one is nearly the start of the other, or a word of it.
bool repeats(std::string_view one, std::string_view other);

/// The words and phrases for the terms that score most, as the texts that pass use them.
std::vector<std::string> telling_terms(const SparseRow& scores, const Wording& wording,
                                       const Wording::Filter& passes);

/// For each unit, the words that weigh most in it.
std::vector<std::vector<std::string>> unit_terms(const SparseCodebook& codebook,
                                                 const Wording& wording);

}  // namespace lexatlas
