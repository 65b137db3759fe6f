#include "som/describe/topic.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/statistics.hpp"

namespace lexatlas {
namespace {

/// Per level and topic: how many documents it has.
std::vector<std::vector<std::size_t>> sizes_of(const Placements& placements,
                                               const TopicTree& tree) {
    std::vector<std::vector<std::size_t>> sizes(tree.levels());
    sizes.back().resize(tree.leaves());
    for (const Placement& at : placements) {
        if (at.placed()) ++sizes.back()[at.leaf];
    }
    for (std::size_t level = tree.levels() - 1; level > 0; --level) {
        sizes[level - 1].resize(tree.topics(level - 1));
        for (Index id = 0; id < tree.topics(level); ++id)
            sizes[level - 1][tree.parent(level, id)] += sizes[level][id];
    }
    return sizes;
}

double mass_of(const SparseRow& row) {
    return std::accumulate(row.values.begin(), row.values.end(), 0.0);
}

}  // namespace

double Topic::share_of(Index term) const {
    const auto found = std::ranges::lower_bound(sums.columns, term);
    if (found == sums.columns.end() || *found != term) return 0;
    return ratio(sums.values[found - sums.columns.begin()], mass);
}

TopicSums::TopicSums(const Placements& placements, const TopicTree& tree,
                     const Witnesses& witnesses)
    : ids_(tree.levels()), places_(tree.levels()), sums_(tree.levels()) {
    std::vector<std::vector<std::vector<Index>>> members(tree.levels());
    parallel_for(tree.levels(), [&](std::size_t level) {
        for (const Index d : witnesses.documents) {
            const Placement& at = placements[d];
            ids_[level].push_back(at.placed() ? tree.topic_of(at.leaf, level) : no_index);
        }
        members[level] = members_of(ids_[level], tree.topics(level));
    });
    sums_.back() = sum_rows(witnesses.vectors, members.back());
    for (std::size_t level = tree.levels() - 1; level > 0; --level)
        sums_[level - 1] =
            sum_rows(sums_[level], members_of(tree.parents()[level], tree.topics(level - 1)));
    total_ = sum_rows(sums_.front(), std::vector(1, sequence(tree.topics(0))));
    collection_ = {.members = sequence(witnesses.documents.size()),
                   .sums = total_.row(0),
                   .mass = mass_of(total_.row(0))};
    std::erase_if(collection_.members, [&](Index w) { return ids_.front()[w] == no_index; });

    const auto sizes = sizes_of(placements, tree);
    for (std::size_t level = 0; level < tree.levels(); ++level) {
        for (Index id = 0; id < tree.topics(level); ++id) {
            const Index above = level == 0 ? no_index : places_[level - 1][tree.parent(level, id)];
            Topic& parent = level == 0 ? collection_ : topics_[above];
            const bool undivided = level > 0 && parent.size > 0 && sizes[level][id] == parent.size;
            places_[level].push_back(undivided ? above : topics_.size());
            if (undivided) continue;
            topics_.push_back({.level = level,
                               .id = id,
                               .size = sizes[level][id],
                               .members = std::move(members[level][id]),
                               .sums = sums_[level].row(id),
                               .parent = &parent});
            if (sizes[level][id] > 0) parent.parts.push_back(&topics_.back());
        }
    }
    std::vector<double> squares(witnesses.documents.size());
    parallel_for(squares.size(),
                 [&](std::size_t w) { squares[w] = squared_norm(witnesses.vectors.row(w)); });
    parallel_for(topics_.size(), [&](std::size_t t) {
        topics_[t].mass = mass_of(topics_[t].sums);
        for (const Index member : topics_[t].members) topics_[t].squares += squares[member];
    });
}

std::vector<float> term_scores(const Topic& topic, const Topic& collection, double parent_share) {
    // A wider topic has every term of this one, so its row is walked once.
    const auto share_in = [](const Topic& wider, std::size_t& at, Index term) {
        while (wider.sums.columns[at] < term) ++at;
        return wider.sums.values[at] / wider.mass;
    };
    std::vector<float> scores(topic.sums.size());
    for (std::size_t i = 0, in_parent = 0, in_collection = 0; i < scores.size(); ++i) {
        const Index term = topic.sums.columns[i];
        const double p = topic.sums.values[i] / topic.mass;
        const double q = std::lerp(share_in(collection, in_collection, term),
                                   share_in(*topic.parent, in_parent, term), parent_share);
        // Where the topic is all there is, the small constant leaves its commonest terms.
        scores[i] = static_cast<float>(p * ((p > q ? std::log(p / q) : 0) + 1e-3));
    }
    return scores;
}

}  // namespace lexatlas
