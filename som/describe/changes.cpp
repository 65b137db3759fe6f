#include "som/describe/changes.hpp"

#include <algorithm>

namespace lexatlas {
namespace {

/// A cluster's documents, or all clusters'.
struct Flow {
    double arrived = 0;
    double departed = 0;
    double stayed = 0;

    void add(const Change& change) {
        const auto came = static_cast<double>(change.arrived);
        arrived += came;
        departed += static_cast<double>(change.departed);
        stayed += std::max(change.now.count - came - static_cast<double>(change.moved_in), 0.0);
    }
};

bool differ_enough(Share a, Share b) {
    constexpr double least_factor = 1.2;
    const auto [low, high] = std::minmax({a.value(), b.value()});
    return high > least_factor * low;
}

void weigh_change(const Flow& all, Change& change) {
    Flow own;
    own.add(change);
    const Share arrived{.count = own.arrived, .total = all.arrived};
    const Share departed{.count = own.departed, .total = all.departed};
    const Share stayed{.count = own.stayed, .total = all.stayed};
    const Share before = stayed + departed;
    const Share now = stayed + arrived;
    change.expected = before.value() * all.arrived;
    for (const double found : {differ_enough(arrived, before) ? surprise(arrived, before) : 0,
                               differ_enough(now, before) ? surprise(now, departed) : 0}) {
        const bool agrees = found * (now.value() - before.value()) > 0;
        if (agrees && std::abs(found) > std::abs(change.surprise)) change.surprise = found;
    }
}

}  // namespace

void judge_changes(std::vector<Change>& changes) {
    Flow all;
    for (const Change& change : changes) {
        if (change.kind == ChangeKind::steady) all.add(change);
    }
    for (Change& change : changes) {
        if (change.kind != ChangeKind::steady) continue;
        weigh_change(all, change);
        if (std::abs(change.surprise) > beyond_chance(2 * changes.size()))
            change.kind = change.surprise > 0 ? ChangeKind::grew : ChangeKind::shrank;
    }
    std::ranges::stable_sort(changes, {}, [](const Change& change) {
        const bool by_size = change.kind == ChangeKind::steady || change.kind == ChangeKind::fresh;
        return std::pair(change.kind, by_size ? -change.now.count : -std::abs(change.surprise));
    });
}

}  // namespace lexatlas
