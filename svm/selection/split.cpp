#include "svm/selection/split.hpp"

#include <fmt/format.h>

#include <limits>
#include <map>
#include <utility>

#include "core/random.hpp"

namespace lexatlas {
namespace {

/// The sets of examples that copies and groups join, directly or through each other.
struct TiedSets {
    struct Set {
        Index first;  ///< Among `rows`.
        Index size;
        Index class_number = no_index;
    };

    [[nodiscard]] std::span<const Index> rows_of(const Set& set) const {
        return std::span(rows).subspan(set.first, set.size);
    }

    std::vector<Index> rows{};
    std::vector<Set> sets{};
};

TiedSets tied_sets(const Ties& ties, std::size_t count) {
    std::vector<Index> leaders = sequence(count);
    const auto leader_of = [&](Index row) {
        while (leaders[row] != row) row = leaders[row] = leaders[leaders[row]];
        return row;
    };
    for (const std::vector<Index>* kinds : {&ties.copies, &ties.groups}) {
        std::vector<Index> firsts;
        for (Index row = 0; row < kinds->size(); ++row) {
            const Index kind = (*kinds)[row];
            if (kind == no_index) continue;
            firsts.resize(std::max<std::size_t>(firsts.size(), kind + 1), no_index);
            if (firsts[kind] == no_index) firsts[kind] = row;
            const Index leader = leader_of(firsts[kind]);
            leaders[leader_of(row)] = leader;
        }
    }
    std::vector<Index> places(count);
    for (Index row = 0; row < count; ++row) ++places[leaders[row] = leader_of(row)];
    TiedSets tied{.rows = std::vector<Index>(count)};
    for (Index first = 0; Index& place : places) {
        if (place > 0) tied.sets.push_back({.first = first, .size = place});
        first += std::exchange(place, first);
    }
    for (Index row = 0; row < count; ++row) tied.rows[places[leaders[row]]++] = row;
    return tied;
}

std::string ties_kept(const Ties& ties) {
    if (ties.copies.empty()) return ties.groups.empty() ? "" : ", with groups kept together";
    return ties.groups.empty() ? ", with copies kept together"
                               : ", with groups and copies kept together";
}

}  // namespace

Split split_at_random(const Examples& examples, const Ties& ties, std::size_t folds,
                      std::size_t enough, std::uint64_t seed) {
    TiedSets tied = tied_sets(ties, examples.size());
    std::vector<TiedSets::Set>& sets = tied.sets;
    folds = std::min(std::max(folds, examples.size() / enough), sets.size());
    if (folds < 2) return {};
    const std::size_t classless = examples.classes.width;
    for (TiedSets::Set& set : sets) {
        const SparseRow classes =
            examples.regression() ? SparseRow{} : examples.classes.row(tied.rows[set.first]);
        set.class_number = classes.empty() ? classless : classes.columns.back();
    }
    Random(seed).shuffle(sets);
    const auto lone = std::ranges::stable_partition(sets, [](auto& set) { return set.size > 1; });
    std::ranges::stable_sort(sets.begin(), lone.begin(), std::greater{}, &TiedSets::Set::size);

    // Each set goes to the fold that has least of its class, and of those to the smallest.
    Split split{.folds = Folds(folds)};
    std::vector<std::uint64_t> sizes(folds);
    std::vector<std::vector<std::uint64_t>> held(classless + 1);
    for (const TiedSets::Set& set : sets) {
        std::vector<std::uint64_t>& counts = held[set.class_number];
        counts.resize(folds);
        std::size_t fold = 0;
        std::uint64_t least = UINT64_MAX;
        for (std::size_t f = 0; f < folds; ++f) {
            const std::uint64_t load = counts[f] << 32 | sizes[f];
            fold = load < least ? f : fold;
            least = std::min(least, load);
        }
        counts[fold] += set.size;
        sizes[fold] += set.size;
        std::ranges::copy(tied.rows_of(set), std::back_inserter(split.folds[fold]));
    }
    // The first folds have the largest sets, which say least about the others.
    std::ranges::reverse(split.folds);
    split.folds.resize(std::min(folds, divide_up(enough * folds, examples.size())));
    for (std::vector<Index>& fold : split.folds) std::ranges::sort(fold);
    split.description =
        fmt::format("{}{} random folds{}",
                    split.folds.size() < folds ? fmt::format("{} of ", split.folds.size()) : "",
                    folds, ties_kept(ties));
    return split;
}

Split split_by_time(const Ties& ties, std::size_t enough) {
    // A set is as late as its first example, and one with no time is never held out.
    constexpr Time never = std::numeric_limits<Time>::min();
    std::map<Time, std::vector<Index>, std::greater<>> by_time;
    const TiedSets tied = tied_sets(ties, ties.times.size());
    for (const TiedSets::Set& each : tied.sets) {
        const std::span<const Index> set = tied.rows_of(each);
        Time first = std::numeric_limits<Time>::max();
        for (const Index row : set) first = std::min(first, ties.times[row].value_or(never));
        std::ranges::copy(set, std::back_inserter(by_time[first]));
    }
    by_time.erase(std::prev(by_time.end()));
    Split split;
    std::vector<Index> latest;
    for (const auto& [time, rows] : by_time) {
        if (latest.size() >= std::min(divide_up(ties.times.size(), 5), enough)) break;
        latest.insert(latest.end(), rows.begin(), rows.end());
        split.description =
            fmt::format("the latest, from {} on{}", format_time(time, "%F"), ties_kept(ties));
    }
    std::ranges::sort(latest);
    if (!latest.empty()) split.folds.push_back(std::move(latest));
    return split;
}

}  // namespace lexatlas
