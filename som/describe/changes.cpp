#include "som/describe/changes.hpp"

#include <algorithm>
#include <tuple>

namespace lexatlas {

void judge_changes(std::vector<Change>& changes) {
    constexpr double least_factor = 1.2;
    double all_arrived = 0;
    double all_departed = 0;
    double all_stayed = 0;
    for (const Change& change : changes) {
        if (change.kind == ChangeKind::fresh) continue;
        all_arrived += static_cast<double>(change.arrived);
        all_departed += static_cast<double>(change.departed);
        all_stayed += change.now.count - static_cast<double>(change.arrived);
    }
    for (Change& change : changes) {
        if (change.kind == ChangeKind::fresh) continue;
        const Share arrived{.count = static_cast<double>(change.arrived), .total = all_arrived};
        const Share departed{.count = static_cast<double>(change.departed), .total = all_departed};
        const Share stayed{.count = change.now.count - arrived.count, .total = all_stayed};
        const Share before = stayed + departed;
        const Share now = stayed + arrived;
        change.expected = before.value() * all_arrived;
        // The evidence of those that differ enough from the rest, and in the way that the share
        // went.
        const auto weigh = [&](Share later, Share earlier) {
            const auto [low, high] = std::minmax({later.value(), earlier.value()});
            const double found = surprise(later, earlier);
            if (high > least_factor * low && found * (now.value() - before.value()) > 0 &&
                std::abs(found) > std::abs(change.surprise))
                change.surprise = found;
        };
        weigh(arrived, before);
        weigh(now, departed);
        if (change.kind == ChangeKind::steady &&
            std::abs(change.surprise) > beyond_chance(2 * changes.size()))
            change.kind = change.surprise > 0 ? ChangeKind::grew : ChangeKind::shrank;
    }
    std::ranges::stable_sort(changes, {}, [](const Change& change) {
        const bool by_size = change.kind == ChangeKind::steady || change.kind == ChangeKind::fresh;
        return std::pair(change.kind, by_size ? -change.now.count : -std::abs(change.surprise));
    });
}

}  // namespace lexatlas
