#include "som/update/revision.hpp"

#include <algorithm>

#include "core/statistics.hpp"
#include "som/update/novelty.hpp"

namespace lexatlas {
namespace {

constexpr double enough_kept = 0.91;

/// Per cluster: the documents that it leads for, by that lead.
std::vector<std::vector<Index>> bidders_of(std::span<const Bid> bids, std::size_t clusters) {
    std::vector<std::vector<Index>> bidders(clusters);
    for (Index d = 0; d < bids.size(); ++d) {
        if (bids[d].lead > 0) bidders[bids[d].new_cluster].push_back(d);
    }
    for (std::vector<Index>& own : bidders)
        std::ranges::stable_sort(own, {}, [&](Index d) { return -bids[d].lead; });
    return bidders;
}

/// Works on the clusters that go on, numbered from 0, and on the new ones after those.
class Reviser {
public:
    Reviser(Partition known, const std::vector<bool>& is_old, UpdateMethod& method)
        : known_(std::move(known)), is_old_(is_old), method_(method) {}

    /// The share of the old documents that are where they were.
    [[nodiscard]] double kept(std::span<const Index> members) const {
        std::size_t stayed = 0;
        std::size_t all = 0;
        for (std::size_t d = 0; d < members.size(); ++d) {
            all += was_placed(d) ? 1 : 0;
            stayed += was_placed(d) && members[d] == known_.members[d] ? 1 : 0;
        }
        return all == 0 ? 1 : ratio(stayed, all);
    }

    /// Gives the new clusters the new documents that they can win from old clusters made of old
    /// documents alone. Otherwise those that an old cluster has taken in would hold each other
    /// there.
    void spread(Partition& start) {
        constexpr int rounds = 4;
        Partition cores = start;
        for (std::size_t d = 0; d < is_old_.size(); ++d) {
            if (!is_old_[d] && !is_new(cores.members[d])) cores.members[d] = no_index;
        }
        for (int round = 0; round < rounds; ++round) {
            const std::vector<Bid> bids = method_.bids(cores, known_.clusters);
            for (Index c = 0;
                 const std::vector<Index>& bidders : bidders_of(bids, start.clusters)) {
                for (const Index d : std::span(bidders).first(reach(bidders))) {
                    if (!is_old_[d]) start.members[d] = cores.members[d] = c;
                }
                ++c;
            }
        }
    }

    Settlement settle(Partition partition, Grip grip) {
        constexpr int rounds = 2;
        const Members start = partition.members;
        for (int round = 0; round < rounds; ++round) {
            partition.members = method_.refine(partition, grip);
            hold(start, partition);
        }
        Settlement settlement{.partition = partition, .admitted = partition.members};
        if (partition.clusters > known_.clusters) bound_new_clusters(settlement);
        return settlement;
    }

private:
    [[nodiscard]] bool was_placed(std::size_t d) const {
        return is_old_[d] && known_.members[d] != no_index;
    }
    [[nodiscard]] bool is_new(Index cluster) const {
        return cluster != no_index && cluster >= known_.clusters;
    }

    /// Old documents do not shape a new cluster. Nor may they take over an old one, whose name
    /// would then be wrong, as they would one that most of its own have left.
    void hold(const Members& start, Partition& partition) const {
        Members& members = partition.members;
        std::vector<std::ptrdiff_t> natives_ahead(partition.clusters);
        for (std::size_t d = 0; d < members.size(); ++d) {
            if (!was_placed(d) || members[d] == no_index) continue;
            if (is_new(members[d])) members[d] = known_.members[d];
            natives_ahead[members[d]] += members[d] == known_.members[d] ? 1 : -1;
        }
        for (std::size_t d = 0; d < members.size(); ++d) {
            if (members[d] != no_index && start[d] != no_index && natives_ahead[members[d]] < 0)
                members[d] = start[d];
        }
    }

    /// Of a new cluster's `bidders`, highest lead first: how many come before old documents get
    /// common, which means that an old topic has begun.
    [[nodiscard]] std::size_t reach(std::span<const Index> bidders) const {
        const double common = 0.28 * ratio(std::ranges::count(is_old_, true), is_old_.size());
        std::size_t best = 0;
        double sum = 0;
        double most = 0;
        for (std::size_t i = 0; i < bidders.size(); ++i) {
            sum += common - (is_old_[bidders[i]] ? 1 : 0);
            if (sum <= most) continue;
            most = sum;
            best = i + 1;
        }
        return best;
    }

    /// Whether these hold most of some cluster's old documents, and so are that cluster, grown.
    [[nodiscard]] bool swallow_a_cluster(std::span<const Index> documents) const {
        std::vector<std::ptrdiff_t> left(known_.clusters);
        for (std::size_t d = 0; d < is_old_.size(); ++d) {
            if (was_placed(d)) ++left[known_.members[d]];
        }
        for (const Index d : documents) {
            if (was_placed(d)) left[known_.members[d]] -= 2;
        }
        return std::ranges::min(left) < 0;
    }

    /// Sets each new cluster's handicap, and drops those that little is then left of.
    void bound_new_clusters(Settlement& settlement) {
        constexpr std::size_t fewest = 8;
        auto& [partition, handicaps, admitted] = settlement;
        const std::vector<Bid> bids = method_.bids(partition, known_.clusters);
        const std::vector<std::vector<Index>> bidders = bidders_of(bids, partition.clusters);
        for (Index d = 0; d < bids.size(); ++d) {
            if (is_new(admitted[d])) admitted[d] = bids[d].old_cluster;
        }
        std::vector<Index> numbers(partition.clusters, no_index);
        handicaps.assign(known_.clusters, 0);
        for (Index c = known_.clusters; c < partition.clusters; ++c) {
            const auto own = std::span(bidders[c]).first(reach(bidders[c]));
            if (own.size() < std::max(fewest, bidders[c].size() / 5) || swallow_a_cluster(own))
                continue;
            numbers[c] = handicaps.size();
            handicaps.push_back(own.size() < bidders[c].size() ? bids[own.back()].lead : 0);
            for (const Index d : own) admitted[d] = numbers[c];
        }
        for (Index d = 0; Index& cluster : partition.members) {
            if (is_new(cluster))
                cluster = numbers[cluster] == no_index ? admitted[d] : numbers[cluster];
            ++d;
        }
        partition.clusters = handicaps.size();
    }

    Partition known_;
    const std::vector<bool>& is_old_;
    UpdateMethod& method_;
};

}  // namespace

ClusterRule revise_clusters(const Features& documents, const Succession& succession,
                            UpdateMethod& method, std::uint64_t seed) {
    std::vector<Index> ids = sequence(succession.lives.size());
    std::erase_if(ids, [&](Index id) { return !succession.lives[id]; });
    Partition known{.clusters = ids.size(), .members = succession.verdicts};
    for (Index& cluster : known.members) {
        if (cluster != no_index) cluster = std::ranges::lower_bound(ids, cluster) - ids.begin();
    }
    Reviser reviser(known, succession.is_old, method);

    Partition start = known;
    for (const std::vector<Index>& core : find_new_topics(known, succession.is_old, method, seed)) {
        for (const Index d : core) start.members[d] = start.clusters;
        ++start.clusters;
    }
    std::vector<std::pair<Partition, Grip>> attempts;
    if (start.clusters > known.clusters) {
        reviser.spread(start);
    } else {
        Partition better{.clusters = known.clusters, .members = method.explore(known)};
        if (better.members != known.members && reviser.kept(better.members) > enough_kept - 0.1)
            attempts.emplace_back(std::move(better), Grip::loose);
    }
    for (const Grip grip : {Grip::loose, Grip::firm, Grip::tight})
        attempts.emplace_back(start, grip);

    for (std::size_t attempt = 0;; ++attempt) {
        const bool last = attempt + 1 == attempts.size();
        const Settlement settlement =
            reviser.settle(std::move(attempts[attempt].first), attempts[attempt].second);
        // Learning a rule can take long, and it never brings many documents back.
        if (!last && reviser.kept(settlement.admitted) < enough_kept - 0.03) continue;
        ClusterRule rule = method.rule(settlement);
        const Members judged = rule.judge(documents);
        if (!last && reviser.kept(judged) < enough_kept) continue;

        std::vector<std::size_t> sizes;
        for (const std::vector<Index>& members : members_of(judged, rule.clusters()))
            sizes.push_back(members.size());
        for (const Index rank : ranks_by_size(std::span(sizes).subspan(known.clusters)))
            ids.push_back(succession.lives.size() + rank);
        rule.renumber(std::move(ids), succession.lives.size() + sizes.size() - known.clusters);
        return rule;
    }
}

}  // namespace lexatlas
