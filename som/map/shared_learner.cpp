#include "som/map/shared_learner.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "compute/pool/pooled_cpus.hpp"
#include "core/collectives.hpp"
#include "som/map/geometry.hpp"
#include "som/map/placing.hpp"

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

std::vector<Index> groups_at(std::span<const Index> places, const Attraction& attraction) {
    std::vector<Index> groups(places.size());
    for (std::size_t k = 0; k < places.size(); ++k) groups[k] = attraction.groups[places[k]];
    return groups;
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
    streams_ = must_stream();
    if (context.team.alone()) return;
    // The codebook of a few dense features is small enough for each rank to build.
    Device& cpu = context.coordinator.cpu();
    const std::size_t bytes = 24 * documents.own->shape().nonzeros +
                              2 * documents.shape.width * largest_.units() / context.team.size();
    pool_ = pool_cpus(cpu,
                      crew_.size() == 1 && crew_.front()->is_cpu() &&
                          !documents.own->shape().dense && bytes <= cpu.free_memory(),
                      context.team);
    streams_ = streams_ && !pool_;
}

bool SharedLearner::must_stream() {
    for (;;) {
        std::atomic<bool> lacks_room = false;
        const auto check = [&](std::size_t i) {
            if (!Learner::fits(documents_.own->shape(), largest_, crew_[i]->device()))
                lacks_room = true;
        };
        if (context_.coordinator.run_each(crew_, check)) return lacks_room;
        crew_ = context_.coordinator.crew(work_);
        learners_.resize(crew_.size());
    }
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
    streams_ = must_stream();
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
        const std::vector<Index> groups =
            groups_at(std::span(drawn.places).subspan(first, count), attraction);
        const auto shard = [&] { return rows_among(drawn, first, count); };
        const Matches found =
            learner(i, device, shard)
                .search(winners, {.groups = groups, .bonus = attraction.bonus}, {});
        std::ranges::copy(found.best, own.best.data() + first);
        std::ranges::copy(found.cosine, own.cosine.data() + first);
    });
}

Rows SharedLearner::rows_among(const Drawn& drawn, std::size_t first, std::size_t count) const {
    if (count == documents_.numbers.size()) return documents_.own;
    return select_rows(documents_.own, std::span(drawn.rows).subspan(first, count));
}

SparseCodebook SharedLearner::codebook_of_sums(const Winners& winners) {
    SparseCodebook codebook;
    while (!on_each([&](std::size_t i, Device& device) {
        if (i == 0) codebook = Learner::from_sums(winners, distance_, device);
    })) {
    }
    return codebook;
}

Matches SharedLearner::stream(const Winners& winners, const Attraction& attraction,
                              const Drawn& drawn) {
    const auto codebook = std::make_shared<const SparseCodebook>(codebook_of_sums(winners));
    const std::vector<float> offsets = unit_offsets(*codebook, distance_);
    std::vector<float> bonus(attraction.bonus.begin(), attraction.bonus.end());
    add_offsets(offsets, bonus);
    Matches matches =
        place_in_shards("stream", rows_among(drawn, 0, drawn.rows.size()), codebook,
                        {.groups = groups_at(drawn.places, attraction), .bonus = bonus}, true,
                        context_.coordinator);
    for (std::size_t d = 0; d < matches.best.size(); ++d) {
        if (matches.best[d] != no_index) matches.cosine[d] += offsets[matches.best[d]];
    }
    return matches;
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
        if (streams_) {
            own = stream(winners, attraction, drawn);
        } else if (!search_shards(winners, attraction, drawn, own)) {
            continue;
        }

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
        for (SparseCodebook codebook;;) {
            if (streams_ && !winners.sums) winners.sums = unit_sums(winners);
            if (streams_) return codebook_of_sums(winners);
            const auto documents = [&] { return winners.sums ? winners.sums : documents_.own; };
            if (on_each([&](std::size_t i, Device& device) {
                    if (i == 0) codebook = learner(i, device, documents).finish(winners);
                }))
                return codebook;
        }
    });
}

}  // namespace lexatlas
