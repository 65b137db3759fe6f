#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/random.hpp"

namespace lexatlas {

/// At most so many of the items, evenly spaced.
template <class T>
std::vector<T> evenly(const std::vector<T>& items, std::size_t most) {
    if (items.size() <= most) return items;
    std::vector<T> some;
    some.reserve(most);
    for (std::size_t i = 0; i < most; ++i) some.push_back(items[i * items.size() / most]);
    return some;
}

/// The places of the highest scores, in order.
inline std::vector<Index> highest(std::span<const float> scores, std::size_t count) {
    std::vector<Index> order = sequence(scores.size());
    const auto end = order.begin() + static_cast<std::ptrdiff_t>(std::min(count, order.size()));
    std::ranges::partial_sort(order, end, {}, [&](Index i) { return std::pair(-scores[i], i); });
    order.erase(end, order.end());
    return order;
}

/// For each key that at least `fewest` items have: those items, in their order.
template <class T>
std::vector<std::vector<T>> groups_of(std::vector<std::pair<std::uint64_t, T>> keyed,
                                      std::size_t fewest) {
    std::ranges::stable_sort(keyed, {}, &std::pair<std::uint64_t, T>::first);
    std::vector<std::vector<T>> groups;
    for (std::size_t first = 0, last = 0; first < keyed.size(); first = last) {
        while (last < keyed.size() && keyed[last].first == keyed[first].first) ++last;
        if (last - first < fewest) continue;
        std::vector<T>& group = groups.emplace_back();
        group.reserve(last - first);
        for (std::size_t i = first; i < last; ++i) group.push_back(keyed[i].second);
    }
    return groups;
}

}  // namespace lexatlas
