#include <algorithm>
#include <numeric>

#include "compute/cpu/partitions.hpp"
#include "core/parallel.hpp"
#include "som/topics/clustering.hpp"
#include "som/topics/weighing.hpp"
#include "som/update/method.hpp"

namespace lexatlas {
namespace {

constexpr Cooling scouting{.hot = 0.18, .cold = 0.06, .noisy_sweeps = 3};
constexpr Cooling scattering{.hot = 0.3, .cold = 0.08, .noisy_sweeps = 5};
constexpr Cooling exploring{.hot = 0.18, .cold = 0.06, .noisy_sweeps = 10};
/// By `Grip`.
constexpr std::array refining{Cooling{.hot = 0.4, .cold = 0.08, .noisy_sweeps = 5},
                              Cooling{.hot = 0.15, .cold = 0.06, .noisy_sweeps = 3},
                              Cooling{.hot = 0, .cold = 0, .noisy_sweeps = 0}};

/// Gives each cluster of `members` the number of the one in `like` that it shares most with.
void number_like(const Partition& like, Members& members) {
    const std::size_t count = like.clusters;
    std::vector<std::size_t> shared(count * count);
    for (std::size_t d = 0; d < members.size(); ++d) {
        if (members[d] != no_index) ++shared[members[d] * count + like.members[d]];
    }
    std::vector<Index> pairs = sequence(shared.size());
    std::ranges::stable_sort(pairs, std::greater{}, [&](Index pair) { return shared[pair]; });
    std::vector<Index> numbers(count, no_index);
    for (const Index pair : pairs) {
        if (numbers[pair / count] == no_index && std::ranges::count(numbers, pair % count) == 0)
            numbers[pair / count] = pair % count;
    }
    for (Index& cluster : members) cluster = cluster == no_index ? cluster : numbers[cluster];
}

class WordMethod final : public UpdateMethod {
public:
    WordMethod(Rows vectors, std::optional<float> prior, Context& context)
        : vectors_(std::move(vectors)), prior_(prior), context_(context), random_(context.seed) {}

    [[nodiscard]] const Matrix& vectors() const override {
        return (telling_ ? telling_ : vectors_)->host();
    }

    std::vector<Members> scatter(std::span<const Index> documents, std::size_t clusters) override {
        constexpr std::size_t most_terms = 40;
        constexpr double seconds_per_sweep_of_all = 0.04;
        const Rows some = select_rows(vectors_, documents);
        const auto runs = static_cast<std::size_t>(std::clamp(
            seconds_per_sweep_of_all / topics_sweep_seconds(some->shape(), clusters), 1.0, 4.0));
        return run(some, clusters, runs * scattering.sweeps(), [&](Device& device) {
            const std::size_t few = std::min<std::size_t>(clusters, 32);
            const std::vector<float> weights =
                topical_weights(some, few, anneal_each(some, 1, few, scouting, random_, device));
            telling_ = host_rows(Matrix(weighed(vectors_, weights, device)->host()));
            return anneal_each(heaviest(select_rows(telling_, documents), most_terms, device), runs,
                               clusters, scattering, random_, device);
        });
    }

    /// A few broad topics can be cut in ways that differ little, and that no annealing leads
    /// between. With more clusters, a fresh start never comes near the old ones.
    Members explore(const Partition& start) override {
        constexpr std::size_t most_clusters = 8;
        constexpr std::size_t starts = 8;
        if (start.clusters > most_clusters) return start.members;
        const Partition whole = with_all_in(start);
        Members best = run(vectors_, start.clusters, starts * exploring.sweeps(), [&](Device& on) {
            auto tried = random_starts(starts, whole.members.size(), whole.clusters, random_);
            tried.front() = whole.members;
            const auto partitions = on.maps().make_partitions(vectors_, whole.clusters, tried);
            return partitions->clusters(
                anneal(*partitions, starts, whole.clusters, exploring, random_));
        });
        number_like(whole, best);
        return best;
    }

    Members refine(const Partition& start, Grip grip) override {
        const Partition whole = with_all_in(start);
        const std::vector<float> weights = weights_for(whole);
        Cooling cooling = refining.at(static_cast<std::size_t>(grip));
        return run(vectors_, whole.clusters, cooling.sweeps(), [&](Device& device) {
            const auto partitions = device.maps().make_partitions(
                weighed(vectors_, weights, device), whole.clusters, {&whole.members, 1});
            if (!prior_) {
                prior_ = size_prior(sparse_copy(
                    DenseMatrix{.width = whole.clusters, .values = partitions->sums(0)}));
            }
            cooling.prior = *prior_;
            anneal(*partitions, 1, whole.clusters, cooling, random_);
            return partitions->clusters(0);
        });
    }

    std::vector<Bid> bids(const Partition& partition, Index first_new) override {
        const Rows rows = weighed(vectors_, weights_for(partition), context_.coordinator.cpu());
        const SparseMatrix& shares = rows->host().sparse();
        const Members& members = partition.members;
        cpu::ClusterSums sums(column_totals(shares), partition.clusters);
        for (std::size_t d = 0; d < members.size(); ++d) {
            if (members[d] != no_index) sums.add(shares.row(d), members[d]);
        }
        std::vector<Bid> bids(members.size());
        parallel_ranges(bids.size(), [&](std::size_t first, std::size_t last) {
            std::vector<float> gains;
            const auto best_of = [&](std::size_t from, std::size_t to) {
                return static_cast<Index>(std::max_element(&gains[from], gains.data() + to) -
                                          gains.data());
            };
            for (std::size_t d = first; d < last; ++d) {
                const SparseRow row = shares.row(d);
                if (sums.best_cluster(row, members[d], nullptr, prior_.value_or(0), gains) ==
                    no_index)
                    continue;
                Bid& bid = bids[d] = {.old_cluster = best_of(0, first_new),
                                      .new_cluster = best_of(first_new, partition.clusters)};
                bid.lead = (gains[bid.new_cluster] - gains[bid.old_cluster]) /
                           std::accumulate(row.values.begin(), row.values.end(), 0.0F);
            }
        });
        return bids;
    }

    ClusterRule rule(const Settlement& settlement) override {
        const auto& [clusters, members] = settlement.partition;
        std::vector<float> weights = weights_for(settlement.partition);
        const Rows shares = weighed(vectors_, weights, context_.coordinator.cpu());
        ClusterRule rule(std::move(weights),
                         transpose(sum_rows(shares->host(), members_of(members, clusters))),
                         prior_.value_or(0));
        rule.handicap(settlement.handicaps);
        return rule;
    }

private:
    template <class Task>
    std::invoke_result_t<Task, Device&> run(const Rows& rows, std::size_t clusters,
                                            std::size_t sweeps, const Task& task) {
        const Work work{.core_seconds = topics_sweep_seconds(rows->shape(), clusters) *
                                        static_cast<double>(sweeps)};
        return context_.coordinator.run("refine", work, task);
    }

    [[nodiscard]] std::vector<float> weights_for(const Partition& partition) const {
        return topical_weights(vectors_, partition.clusters, {&partition.members, 1});
    }

    /// A document whose words are all new has no cluster yet, and may start in any.
    static Partition with_all_in(Partition partition) {
        for (Index d = 0; d < partition.members.size(); ++d) {
            if (partition.members[d] == no_index) partition.members[d] = d % partition.clusters;
        }
        return partition;
    }

    Rows vectors_;
    Rows telling_;  ///< With more weight on the terms that tell topics apart.
    std::optional<float> prior_;
    Context& context_;
    Random random_;
};

}  // namespace

std::unique_ptr<UpdateMethod> word_method(Rows vectors, std::optional<float> prior,
                                          Context& context) {
    return std::make_unique<WordMethod>(std::move(vectors), prior, context);
}

}  // namespace lexatlas
