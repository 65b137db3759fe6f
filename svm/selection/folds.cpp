#include "svm/selection/folds.hpp"

#include "core/random.hpp"

namespace lexatlas {

FoldDealer::FoldDealer(std::uint64_t seed) {
    initstate_r(seed, reinterpret_cast<char*>(table_.data()), sizeof table_, &state_);
}

Folds FoldDealer::deal(std::span<const Index> starts, std::size_t folds) {
    Folds dealt(folds);
    for (std::size_t stratum = 0; stratum + 1 < starts.size(); ++stratum) {
        std::vector<Index> deck = sequence(starts[stratum + 1] - starts[stratum], starts[stratum]);
        for (std::size_t top = 0; top < deck.size(); ++top) {
            std::int32_t draw = 0;
            random_r(&state_, &draw);
            std::swap(deck[top], deck[top + draw % (deck.size() - top)]);
        }
        for (std::size_t fold = 0; fold < folds; ++fold) {
            dealt[fold].insert(dealt[fold].end(), deck.data() + fold * deck.size() / folds,
                               deck.data() + (fold + 1) * deck.size() / folds);
        }
    }
    return dealt;
}

std::vector<Index> all_but(std::span<const Index> held_out, std::size_t count) {
    std::vector<Index> rest = sequence(count);
    for (const Index number : held_out) rest[number] = no_index;
    std::erase(rest, no_index);
    return rest;
}

}  // namespace lexatlas
