#pragma once

#include "compute/context.hpp"
#include "som/topics/cluster_rule.hpp"
#include "som/topics/consensus.hpp"

// The ways of clustering, as an update needs them: each goes on from clusters that are there.

namespace lexatlas {

/// How hard documents hold on to the clusters that they start in.
enum class Grip : std::uint8_t { loose, firm, tight };

/// The old cluster and the new one that suit a document best, and by how much the new one leads.
struct Bid {
    Index old_cluster = no_index;
    Index new_cluster = no_index;
    float lead = 0;
};

/// A partition in which no old document is in a new cluster, and where those clusters are to end.
struct Settlement {
    Partition partition{};
    /// Per cluster: the lead that it needs to get a document.
    std::vector<float> handicaps{};
    Members admitted{};  ///< What those give.
};

class UpdateMethod {
public:
    virtual ~UpdateMethod() = default;

    /// On which clusters are compared.
    [[nodiscard]] virtual const Matrix& vectors() const = 0;
    /// Partitions of some of the documents, from random starts.
    virtual std::vector<Members> scatter(std::span<const Index> documents,
                                         std::size_t clusters) = 0;
    /// A better partition than `refine` could reach, with the same numbers, or else `start`.
    virtual Members explore(const Partition& start) { return start.members; }
    virtual Members refine(const Partition& start, Grip grip) = 0;
    /// Clusters from `first_new` on are new. No document counts towards its own cluster by much.
    virtual std::vector<Bid> bids(const Partition& partition, Index first_new) = 0;
    virtual ClusterRule rule(const Settlement& settlement) = 0;
};

/// The information bottleneck. Unless a `prior` is given, the clusters' own information sets it.
std::unique_ptr<UpdateMethod> word_method(Rows vectors, std::optional<float> prior,
                                          Context& context);
/// k-means.
std::unique_ptr<UpdateMethod> point_method(Rows vectors, Distance distance, Context& context);
/// Both, as `find_meaning_topics` joins them for so many clusters.
std::unique_ptr<UpdateMethod> meaning_method(Features documents, std::size_t clusters,
                                             std::optional<float> prior, Context& context);

}  // namespace lexatlas
