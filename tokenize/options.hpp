#pragma once

#include <cstddef>

namespace lexatlas {

/// How a text becomes terms. A model keeps these.
struct TermOptions {
    /// A term is a run of this many words,
    std::size_t min_ngram = 1;
    /// up to this many.
    std::size_t max_ngram = 1;
};

}  // namespace lexatlas
