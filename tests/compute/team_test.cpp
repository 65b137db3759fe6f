#include <gmock/gmock.h>

#include <barrier>
#include <thread>

#include "compute/cpu/cpu_device.hpp"
#include "compute/pool/pooled_cpus.hpp"
#include "compute/schedule/gpu_seats.hpp"
#include "tests/support/fake_device.hpp"
#include "tests/support/samples.hpp"

namespace lexatlas::test {
namespace {

/// Ranks that are threads of this process, on one host.
class ThreadTeam final : public Team {
public:
    static void run(std::size_t ranks, const std::function<void(Team&)>& job) {
        Post post{.barrier = std::barrier(static_cast<std::ptrdiff_t>(ranks)), .parts = {}};
        post.parts.resize(ranks);
        std::vector<std::jthread> threads(ranks);
        for (std::size_t rank = 0; rank < ranks; ++rank) {
            threads[rank] = std::jthread([&, rank] {
                ThreadTeam team({.number = rank, .count = ranks}, post);
                job(team);
            });
        }
    }

    std::vector<std::string> exchange(std::span<const std::string_view> parts) override {
        post_.parts[rank()] = parts;
        post_.barrier.arrive_and_wait();
        std::vector<std::string> received(size());
        for (std::size_t peer = 0; peer < size(); ++peer)
            received[peer] = post_.parts[peer][rank()];
        post_.barrier.arrive_and_wait();
        return received;
    }

private:
    struct Post {
        std::barrier<> barrier;
        std::vector<std::span<const std::string_view>> parts;
    };

    ThreadTeam(Seat seat, Post& post)
        : Team({.job = seat, .host = seat, .cores = seat, .gpus = seat}), post_(post) {}

    Post& post_;
};

TEST(Team, TellsGpusApartByTheirPciIds) {
    // Each knows its first GPU as number 0.
    const std::vector<std::vector<std::string>> seen{{"0000:3b:00"},
                                                     {"0000:5e:00"},
                                                     {"0000:86:00", "0000:af:00"},
                                                     {"0000:86:00", "0000:af:00"},
                                                     {"0000:3b:00"}};
    std::vector<std::string> taken(seen.size());
    ThreadTeam::run(seen.size(), [&](Team& team) {
        std::vector<Fake> gpus;
        for (const std::string& address : seen[team.rank()])
            gpus.push_back({.hardware = {.description = "a fake", .address = address}});
        seat_at_gpus(team, {}, fakes(gpus));
        Journal journal;
        Roster roster({}, team, journal, fakes(gpus));
        roster.recruit(Roster::Reach::all);
        for (const Worker* worker : roster.accelerators())
            taken[team.rank()] += worker->hardware.address;
    });
    EXPECT_THAT(taken,
                testing::ElementsAre("0000:3b:00", "0000:5e:00", "0000:86:00", "0000:af:00", ""));
}

/// Each partition's clusters and sums, after sweeps of fewer and fewer of them.
std::vector<std::pair<std::vector<Index>, Buffer<float>>> swept(const Rows& shares,
                                                                Device& device) {
    constexpr std::size_t clusters = 5;
    Random random(3);
    std::vector starts(4, std::vector<Index>(shares->shape().rows));
    for (std::vector<Index>& start : starts)
        std::ranges::generate(start, [&] { return random.below(clusters); });
    std::vector<float> noise(Noise::places + clusters);
    std::ranges::generate(noise, [&] { return static_cast<float>(random.uniform()); });
    const auto partitions = device.maps().make_partitions(shares, clusters, starts);
    for (const std::vector<Index>& running : {sequence(4), sequence(4), {3, 1}, {1}})
        partitions->sweep(running, {.values = noise, .salt = static_cast<Index>(random.next())}, 0);
    std::vector<std::pair<std::vector<Index>, Buffer<float>>> ends(starts.size());
    for (Index p = 0; p < ends.size(); ++p)
        ends[p] = {partitions->clusters(p), partitions->sums(p)};
    return ends;
}

TEST(Team, RefinesPartitionsToTheBitAsOneProcess) {
    const ThreadLimit each_rank_on_its_own(1);
    Random random(1);
    const auto cpu = make_cpu_device(0);
    const Rows shares = cpu->features().weigh(host_rows(random_rows(300, 80, 6, random)), {});
    const auto expected = swept(shares, *cpu);
    for (const std::size_t ranks : {2, 3, 7}) {
        ThreadTeam::run(ranks, [&](Team& team) {
            EXPECT_EQ(pool_cpus(*cpu, team.rank() != 1, team), nullptr);
            EXPECT_TRUE(swept(shares, *pool_cpus(*cpu, true, team)) == expected) << ranks;
        });
    }
}

TEST(Team, BuildsTheCodebookOfOneProcess) {
    const ThreadLimit each_rank_on_its_own(1);
    const Neighbourhood grid{
        .columns = 10, .rows = 9, .vertical = {1, 0.5}, .horizontal = {1, 0.7, 0.5}};
    Random random(2);
    const SparseMatrix documents = random_rows(400, 101, 6, random);
    std::vector<Index> winners(documents.rows());
    std::ranges::generate(winners, [&] { return random.below(grid.units()); });
    const auto cpu = make_cpu_device(0);
    const auto whole = cpu->maps().make_codebook(host_rows(SparseMatrix(documents)), grid.units());
    whole->rebuild(winners, grid, {});
    const Matches expected = whole->best_units({}, {});
    const SparseMatrix weights = whole->weights_above(1e-9F);

    const std::vector<Index> firsts{0, 150, 150, 400};  // The second has none.
    ThreadTeam::run(3, [&](Team& team) {
        const Index first = firsts[team.rank()];
        const Index count = firsts[team.rank() + 1] - first;
        const SparseMatrix own = select_rows(documents, sequence(count, first));
        const auto pooled = make_pooled_codebook(host_rows(SparseMatrix(own)), grid.units(), team);
        pooled->learn_from(host_rows(
            sum_rows(own, members_of(std::span(winners).subspan(first, count), grid.units()))));
        pooled->rebuild(sequence(grid.units()), grid, {});
        const Matches found = pooled->best_units({}, {});
        for (Index d = 0; d < count; ++d) {
            EXPECT_EQ(found.best[d], expected.best[first + d]);
            EXPECT_NEAR(found.cosine[d], expected.cosine[first + d],
                        0.005 * expected.cosine[first + d]);
        }
        EXPECT_EQ(pooled->weights_above(1e-9F).columns, weights.columns);
    });
}

}  // namespace
}  // namespace lexatlas::test
