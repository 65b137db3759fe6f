#pragma once

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <vector>

#include "core/bytes.hpp"
#include "core/parallel.hpp"
#include "core/team.hpp"

// Values that pass between the ranks of a team. All ranks must make the same calls.

namespace lexatlas {

/// Per rank: what it sent in `parts`, which holds bytes from `pack` for each.
template <class T>
std::vector<T> exchange_packed(Team& team, std::span<const std::string_view> parts) {
    std::vector<std::string> received = team.exchange(parts);
    std::vector<T> values(received.size());
    parallel_for(values.size(), [&](std::size_t rank) {
        if (!received[rank].empty()) values[rank] = unpack<T>(std::move(received[rank]));
    });
    return values;
}

/// Sends `part_for(r)` to each rank r, and returns what each sent here.
template <class Part, class T = std::invoke_result_t<Part, std::size_t>>
std::vector<T> trade(Team& team, const Part& part_for) {
    std::vector<std::string> parts(team.size());
    parallel_for(parts.size(), [&](std::size_t rank) { parts[rank] = pack(part_for(rank)); });
    return exchange_packed<T>(team, std::vector<std::string_view>(parts.begin(), parts.end()));
}

/// Plain items can travel as they lie in memory, which spares `pack`'s copy.
template <class T>
    requires std::is_trivially_copyable_v<T>
std::string_view bytes_of(std::span<const T> items) {
    return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

template <class T>
    requires std::is_trivially_copyable_v<T>
void copy_from_bytes(std::string_view bytes, T* items) {
    std::ranges::copy(bytes, reinterpret_cast<char*>(items));
}

/// Every rank's value.
template <class T>
std::vector<T> gather_all(Team& team, T own) {
    const std::string bytes = team.alone() ? "" : pack(own);
    std::vector<std::string_view> parts(team.size(), bytes);
    parts[team.rank()] = {};
    std::vector<T> values = exchange_packed<T>(team, parts);
    values[team.rank()] = std::move(own);
    return values;
}

/// Every rank's value on the leader, and none elsewhere.
template <class T>
std::vector<T> gather(Team& team, T own) {
    const std::string bytes = team.leads() ? "" : pack(own);
    std::vector<std::string_view> parts(team.size());
    parts.front() = bytes;
    std::vector<T> values = exchange_packed<T>(team, parts);
    if (!team.leads()) return {};
    values.front() = std::move(own);
    return values;
}

/// What `step`, which only the leader runs, returned there.
template <class Step, class T = std::invoke_result_t<Step>>
T from_leader(Team& team, const Step& step) {
    std::vector<std::string_view> parts(team.size());
    if (!team.leads()) return std::move(exchange_packed<T>(team, parts).front());
    T value = step();
    const std::string bytes = team.alone() ? "" : pack(value);
    std::fill(parts.begin() + 1, parts.end(), bytes);
    team.exchange(parts);
    return value;
}

template <class T>
T sum_all(Team& team, T own) {
    T sum = 0;
    for (const T value : gather_all(team, own)) sum += value;
    return sum;
}

}  // namespace lexatlas
