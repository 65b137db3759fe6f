#pragma once

#include <optional>
#include <string>

#include "core/dates.hpp"
#include "svm/examples.hpp"
#include "svm/selection/folds.hpp"

namespace lexatlas {

/// What ties examples together, so that a fair test cannot part them. Each is per example, or
/// empty.
struct Ties {
    std::vector<Index> copies{};
    std::vector<Index> groups{};  ///< `no_index`: none.
    std::vector<std::optional<Time>> times{};
};

/// The examples that are held out, fold by fold.
struct Split {
    Folds folds{};
    /// Such as "2 of 5 random folds".
    std::string description{};
};

/// Stratified folds, as many of them as hold `enough` examples. There are none where the examples
/// cannot be parted.
Split split_at_random(const Examples& examples, const Ties& ties, std::size_t folds,
                      std::size_t enough, std::uint64_t seed);

/// One fold of the latest fifth, but no more than `enough`.
Split split_by_time(const Ties& ties, std::size_t enough);

}  // namespace lexatlas
