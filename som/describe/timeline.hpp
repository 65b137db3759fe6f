#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/buffer.hpp"
#include "core/dates.hpp"
#include "som/options.hpp"

namespace lexatlas {

struct Timeline {
    std::string step{};
    /// When each starts, with none left out.
    std::vector<std::string> periods{};
    /// Per document; `no_index` for one with no time.
    std::vector<Index> document_periods{};
    /// Whether the documents cover only part of the first period, and of the last.
    bool starts_late = false;
    bool ends_early = false;

    [[nodiscard]] bool is_complete(std::size_t period) const {
        return (!starts_late || period > 0) && (!ends_early || period + 1 < periods.size());
    }
};

/// Forgets the times that lie decades from nearly all others, as placeholders like 1970-01-01 do,
/// and returns how many.
std::size_t drop_stray_times(std::span<std::optional<Time>> times);

/// At least one document must have a time. Unless one is asked for, the period is the finest of
/// hours, days, weeks, months and years that gives no more than about a hundred.
Timeline make_timeline(std::span<const std::optional<Time>> times, Period period);

}  // namespace lexatlas
