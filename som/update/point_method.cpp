#include <algorithm>

#include "compute/cpu/placement.hpp"
#include "som/map/geometry.hpp"
#include "som/map/learner.hpp"
#include "som/topics/meaning_topics.hpp"
#include "som/update/method.hpp"

namespace lexatlas {
namespace {

class PointMethod final : public UpdateMethod {
public:
    PointMethod(Rows vectors, Distance distance, Context& context)
        : vectors_(std::move(vectors)), distance_(distance), context_(context) {}

    [[nodiscard]] const Matrix& vectors() const override { return vectors_->host(); }

    std::vector<Members> scatter(std::span<const Index> documents, std::size_t clusters) override {
        constexpr std::size_t runs = 2;
        const Rows some = select_rows(vectors_, documents);
        Random random(context_.seed);
        std::vector<Members> ends(runs);
        for (Members& end : ends) {
            std::vector<Index> seeds = sequence(documents.size());
            random.shuffle(seeds);
            std::ranges::replace_if(seeds, [&](Index seed) { return seed >= clusters; }, no_index);
            end = lloyd(some, {.clusters = clusters, .members = std::move(seeds)}, 6);
        }
        return ends;
    }

    Members refine(const Partition& start, Grip grip) override {
        constexpr std::array<std::size_t, 3> sweeps{8, 2, 0};
        return lloyd(vectors_, start, sweeps.at(static_cast<std::size_t>(grip)));
    }

    std::vector<Bid> bids(const Partition& partition, Index first_new) override {
        const cpu::UnitIndex index(centroids_of(partition));
        const std::vector<float> offsets = unit_offsets(*index.codebook(), distance_);
        const auto best_without = [&](std::size_t first, std::size_t count) {
            std::vector<float> bonus = offsets;
            std::ranges::fill(std::span(bonus).subspan(first, count), unused_unit);
            return index.place(vectors(), {.bonus = bonus});
        };
        const Matches olds = best_without(first_new, partition.clusters - first_new);
        const Matches news = best_without(0, first_new);
        std::vector<Bid> bids(partition.members.size());
        for (std::size_t d = 0; d < bids.size(); ++d) {
            if (olds.best[d] == no_index) continue;
            bids[d] = {.old_cluster = olds.best[d],
                       .new_cluster = news.best[d],
                       .lead = news.cosine[d] + offsets[news.best[d]] -
                               (olds.cosine[d] + offsets[olds.best[d]])};
        }
        return bids;
    }

    ClusterRule rule(const Settlement& settlement) override {
        ClusterRule rule(centroids_of(settlement.partition), distance_);
        rule.handicap(settlement.handicaps);
        return rule;
    }

private:
    Members lloyd(const Rows& rows, const Partition& start, std::size_t sweeps) {
        const Work work = centroids_work(rows->shape(), start.clusters, sweeps);
        return context_.coordinator.run("refine", work, [&](Device& device) {
            Members members = start.members;
            Learner learner(rows, alone(start.clusters), distance_, device);
            settle(learner, start.clusters, members, sweeps);
            return members;
        });
    }

    std::shared_ptr<SparseCodebook> centroids_of(const Partition& partition) {
        const Neighbourhood none = alone(partition.clusters);
        return std::make_shared<SparseCodebook>(
            Learner(vectors_, none, distance_, context_.coordinator.cpu())
                .finish({.neighbourhood = none, .units = partition.members}));
    }

    Rows vectors_;
    Distance distance_;
    Context& context_;
};

class MeaningMethod final : public UpdateMethod {
public:
    MeaningMethod(Features documents, std::size_t clusters, std::optional<float> prior,
                  Context& context)
        : documents_(std::move(documents)),
          smoothed_(documents_, clusters, context),
          words_(word_method(documents_.sparse, prior, context)),
          points_(smoothed_.rows(), Distance::cosine, context),
          context_(context) {}

    [[nodiscard]] const Matrix& vectors() const override { return points_.vectors(); }

    std::vector<Members> scatter(std::span<const Index> documents, std::size_t clusters) override {
        std::vector<Members> runs = points_.scatter(documents, clusters);
        if (has_words())
            std::ranges::move(words_->scatter(documents, clusters), back_inserter(runs));
        return runs;
    }

    Members explore(const Partition& start) override {
        return has_words() ? words_->explore(start) : start.members;
    }

    /// The words vote as much as they are trusted. A firmer grip gives the start a vote too.
    Members refine(const Partition& start, Grip grip) override {
        by_words_ = has_words() ? words_->refine(start, grip) : start.members;
        if (!trust_) {
            trust_ = smoothed_.trust_in(by_words_, {.clusters = start.clusters,
                                                    .members = points_.refine(start, Grip::loose)});
        }
        std::vector<Members> votes{by_words_};
        if (grip != Grip::loose) votes.push_back(start.members);
        const double trust = grip == Grip::loose ? *trust_ : std::max(*trust_, 0.5);
        return with_votes(votes, start.clusters, trust).refine(start, grip);
    }

    std::vector<Bid> bids(const Partition& partition, Index first_new) override {
        if (by_words_.empty()) return points_.bids(partition, first_new);
        return with_votes({&by_words_, 1}, partition.clusters, trust_.value_or(0))
            .bids(partition, first_new);
    }

    ClusterRule rule(const Settlement& settlement) override {
        const Partition taught{.clusters = settlement.partition.clusters,
                               .members = settlement.admitted};
        return ClusterRule(
            LinearRule(learn_rule(documents_, taught, context_), documents_.sparse->shape().width));
    }

private:
    [[nodiscard]] bool has_words() const { return documents_.sparse->shape().nonzeros > 0; }

    PointMethod with_votes(std::span<const Members> votes, std::size_t clusters, double trust) {
        return {smoothed_.with_votes(votes, clusters, trust), Distance::cosine, context_};
    }

    Features documents_;
    SmoothedMeaning smoothed_;
    std::unique_ptr<UpdateMethod> words_;
    PointMethod points_;
    Context& context_;
    Members by_words_;  ///< From the last `refine`.
    std::optional<double> trust_;
};

}  // namespace

std::unique_ptr<UpdateMethod> point_method(Rows vectors, Distance distance, Context& context) {
    return std::make_unique<PointMethod>(std::move(vectors), distance, context);
}

std::unique_ptr<UpdateMethod> meaning_method(Features documents, std::size_t clusters,
                                             std::optional<float> prior, Context& context) {
    return std::make_unique<MeaningMethod>(std::move(documents), clusters, prior, context);
}

}  // namespace lexatlas
