#pragma once

#include <algorithm>
#include <vector>

#include "core/buffer.hpp"
#include "core/parallel.hpp"

namespace lexatlas {

/// Cuts `count` items into pieces of at least `fewest`, each of which starts as `empty`. All
/// threads call `add(item, piece)`, and meanwhile `take(piece)` gets the finished ones in order.
template <class Piece, class Add, class Take>
void make_in_pieces(std::size_t count, std::size_t fewest, const Piece& empty, const Add& add,
                    const Take& take) {
    const std::size_t each = std::clamp<std::size_t>(count / 64, fewest, 4096);
    std::vector<Piece> pieces(2 * thread_count(), empty);
    make_in_order(
        divide_up(count, each), pieces.size(),
        [&](std::size_t p) {
            Piece& piece = pieces[p % pieces.size()] = empty;
            for (std::size_t i = p * each; i < std::min((p + 1) * each, count); ++i) add(i, piece);
        },
        [&](std::size_t p) { take(pieces[p % pieces.size()]); });
}

}  // namespace lexatlas
