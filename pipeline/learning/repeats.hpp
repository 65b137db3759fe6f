#pragma once

#include "compute/context.hpp"
#include "corpora/reader.hpp"

// Labels come back in a file beside the pile, so rows with the same id and text are one document.

namespace lexatlas {

/// Calls `read` with a reader that leaves it to `merge_repeats` to warn of repeated ids.
void read_with_repeats(const Input& input, Context& context,
                       const std::function<void(Reader&)>& read);

/// Per row: whether it repeats an earlier one, to which its labels then move. The last labels given
/// hold. `text_key` is equal for rows of equal texts.
std::vector<bool> merge_repeats(Records& records,
                                const std::function<std::uint64_t(Index)>& text_key,
                                Journal& journal);

}  // namespace lexatlas
