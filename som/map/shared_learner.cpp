#include "som/map/shared_learner.hpp"

#include <algorithm>
#include <cmath>

#include "compute/pool/pooled_cpus.hpp"
#include "core/collectives.hpp"

namespace lexatlas {
namespace {

/// The sum of all ranks' matrices. Each rank adds up one band of the rows for all.
SparseMatrix add_up(const SparseMatrix& own, Team& team) {
    const SparseMatrix parts = stack(trade(team, [&](std::size_t rank) {
        const std::size_t first = own.rows() * rank / team.size();
        return select_rows(own, sequence(own.rows() * (rank + 1) / team.size() - first, first));
    }));
    const std::size_t count = parts.rows() / team.size();
    std::vector<Index> targets = sequence(parts.rows());
    for (Index& row : targets) row %= count;
    SparseMatrix all = stack(gather_all(team, sum_rows(parts, members_of(targets, count))));
    all.width = own.width;
    return all;
}

}  // namespace

SharedLearner::SharedLearner(const SharedRows& documents, Neighbourhood largest, Distance distance,
                             Work work, Context& context)
    : documents_(documents),
      largest_(std::move(largest)),
      distance_(distance),
      work_(work),
      context_(context),
      crew_(context.coordinator.crew(work)),
      learners_(crew_.size()) {
    if (context.team.alone()) return;
    // The codebook of a few dense features is small enough for each rank to build.
    Device& cpu = context.coordinator.cpu();
    const std::size_t bytes = 24 * documents.own->shape().nonzeros +
                              2 * documents.shape.width * largest_.units() / context.team.size();
    pool_ = pool_cpus(cpu,
                      crew_.size() == 1 && crew_.front()->is_cpu() &&
                          !documents.own->host().dense() && bytes <= cpu.free_memory(),
                      context.team);
}

SharedLearner::Drawn SharedLearner::drawn_by(Thinning thinning) const {
    Drawn drawn;
    for (Index row = 0; row < documents_.numbers.size(); ++row) {
        const Index place = documents_.numbers[row] >> thinning.shift;
        if (place >= thinning.count(documents_.shape.rows) ||
            thinning.document(place) != documents_.numbers[row])
            continue;
        drawn.rows.push_back(row);
        drawn.places.push_back(place);
    }
    return drawn;
}

Rows SharedLearner::unit_sums(const Winners& winners) const {
    const Drawn drawn = drawn_by(winners.thinning);
    std::vector<Index> units(documents_.numbers.size(), no_index);
    for (std::size_t i = 0; i < drawn.rows.size(); ++i)
        units[drawn.rows[i]] = winners.units[drawn.places[i]];
    SparseMatrix sums =
        sum_rows(documents_.own->host(), members_of(units, winners.neighbourhood.units()));
    return host_rows(pool_ || context_.team.alone() ? std::move(sums)
                                                    : add_up(sums, context_.team));
}

bool SharedLearner::on_each(const std::function<void(std::size_t, Device&)>& step) {
    const auto take_step = [&](std::size_t i) { step(i, pool_ ? *pool_ : crew_[i]->device()); };
    if (context_.coordinator.run_each(crew_, take_step)) return true;
    crew_ = context_.coordinator.crew(work_);
    learners_ = std::vector<std::unique_ptr<Learner>>(crew_.size());
    return false;
}

Learner& SharedLearner::learner(std::size_t i, Device& device,
                                const std::function<Rows()>& documents) {
    if (!learners_[i])
        learners_[i] = std::make_unique<Learner>(documents(), largest_, distance_, device);
    return *learners_[i];
}

/// The shards are in proportion to the workers' speeds.
bool SharedLearner::search_shards(const Winners& winners, const Attraction& attraction,
                                  const Drawn& drawn, Matches& own) {
    std::vector<double> speeds{0};
    for (const Worker* worker : crew_) speeds.push_back(speeds.back() + worker->speed(work_));
    const auto start_of = [&](std::size_t i) -> std::size_t {
        return std::lround(speeds[i] / speeds.back() * static_cast<double>(drawn.rows.size()));
    };
    return on_each([&](std::size_t i, Device& device) {
        const std::size_t first = start_of(i);
        const std::size_t count = start_of(i + 1) - first;
        if (count == 0 && !pool_) return;
        std::vector<Index> groups(count);
        for (std::size_t k = 0; k < count; ++k)
            groups[k] = attraction.groups[drawn.places[first + k]];
        const auto shard = [&] {
            if (count == documents_.numbers.size()) return documents_.own;
            return select_rows(documents_.own, std::span(drawn.rows).subspan(first, count));
        };
        const Matches found =
            learner(i, device, shard)
                .search(winners, {.groups = groups, .bonus = attraction.bonus}, {});
        std::ranges::copy(found.best, own.best.data() + first);
        std::ranges::copy(found.cosine, own.cosine.data() + first);
    });
}

Matches SharedLearner::search(Winners winners, const Attraction& attraction, Thinning thinning) {
    for (Matches matches;;) {
        if (is_whole()) {
            const auto search_all = [&](std::size_t i, Device& device) {
                matches = learner(i, device, [&] {
                              return documents_.own;
                          }).search(winners, attraction, thinning);
            };
            if (on_each(search_all)) return matches;
            continue;
        }
        if (!winners.sums) winners.sums = unit_sums(winners);
        if (std::exchange(shift_, thinning.shift) != thinning.shift)
            std::ranges::fill(learners_, nullptr);
        const Drawn drawn = drawn_by(thinning);
        Matches own(drawn.rows.size());
        if (!search_shards(winners, attraction, drawn, own)) continue;

        const std::size_t count = thinning.count(documents_.shape.rows);
        matches.best = collect(drawn.places, own.best, count, Audience::all, context_.team);
        matches.cosine = collect(drawn.places, own.cosine, count, Audience::all, context_.team);
        return matches;
    }
}

SparseCodebook SharedLearner::finish(Winners winners) {
    if (!is_whole()) {
        winners.sums = unit_sums(winners);
        std::ranges::fill(learners_, nullptr);
    }
    if (pool_) return Learner(documents_.own, largest_, distance_, *pool_).finish(winners);
    return from_leader(context_.team, [&] {
        SparseCodebook codebook;
        const auto documents = [&] { return winners.sums ? winners.sums : documents_.own; };
        while (!on_each([&](std::size_t i, Device& device) {
            if (i == 0) codebook = learner(i, device, documents).finish(winners);
        })) {
        }
        return codebook;
    });
}

}  // namespace lexatlas
