#include "svm/selection/split.hpp"

#include <fmt/format.h>

#include <limits>
#include <map>

#include "core/random.hpp"

namespace lexatlas {
namespace {

/// The sets of examples that copies and groups join, directly or through each other.
std::vector<std::vector<Index>> tied_sets(const Ties& ties, std::size_t count) {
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
    for (Index row = 0; row < count; ++row) leaders[row] = leader_of(row);
    std::vector<std::vector<Index>> sets = members_of(leaders, count);
    std::erase(sets, std::vector<Index>());
    return sets;
}

std::string ties_kept(const Ties& ties) {
    if (ties.copies.empty()) return ties.groups.empty() ? "" : ", with groups kept together";
    return ties.groups.empty() ? ", with copies kept together"
                               : ", with groups and copies kept together";
}

}  // namespace

Split split_at_random(const Examples& examples, const Ties& ties, std::size_t folds,
                      std::size_t enough, std::uint64_t seed) {
    std::vector<std::vector<Index>> sets = tied_sets(ties, examples.size());
    folds = std::min(std::max(folds, examples.size() / enough), sets.size());
    if (folds < 2) return {};
    Random(seed).shuffle(sets);
    std::ranges::stable_sort(sets, std::greater{}, &std::vector<Index>::size);

    // Each set goes to the fold that has least of its class, and of those to the smallest.
    Split split{.folds = Folds(folds)};
    std::map<Index, std::vector<std::size_t>> held;
    const std::vector<Index> numbers = sequence(folds);
    for (const std::vector<Index>& set : sets) {
        const bool classless = examples.regression() || examples.classes.row(set.front()).empty();
        std::vector<std::size_t>& counts =
            held[classless ? no_index : examples.classes.row(set.front()).columns.back()];
        counts.resize(folds);
        const Index fold = std::ranges::min(
            numbers, {}, [&](Index f) { return std::pair(counts[f], split.folds[f].size()); });
        counts[fold] += set.size();
        split.folds[fold].insert(split.folds[fold].end(), set.begin(), set.end());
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
    for (const std::vector<Index>& set : tied_sets(ties, ties.times.size())) {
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
