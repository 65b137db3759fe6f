#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/buffer.hpp"
#include "core/dates.hpp"

namespace lexatlas {

/// The documents' periods: hours, days, weeks, months or years: the finest that gives no
/// more than about a hundred periods.
struct Timeline {
    std::string step{};
    /// When each starts, with none left out.
    std::vector<std::string> periods{};
    /// Per document; `no_index` for one with no time.
    std::vector<Index> document_periods{};
};

/// Forgets the times that lie decades from nearly all others, as placeholders like 1970-01-01 do,
/// and returns how many.
std::size_t drop_stray_times(std::span<std::optional<Time>> times);

/// At least one document must have a time.
Timeline make_timeline(std::span<const std::optional<Time>> times);

}  // namespace lexatlas
