#pragma once

#include "apps/label/learner.hpp"

namespace lexatlas::label {

/// A document as the page shows it: its text and labels, the likeliest classes, and why the first
/// of them is: the words that speak for it, and its nearest example.
Json::Object card_of(Index document, const Corpus& corpus, const Pile& pile, const Sheet& sheet,
                     const Lesson& lesson);

}  // namespace lexatlas::label
