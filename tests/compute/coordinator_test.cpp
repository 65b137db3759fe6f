#include <future>

#include "core/statistics.hpp"
#include "features/tfidf/shards.hpp"
#include "features/tfidf/term_stream.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fake_device.hpp"
#include "tests/support/samples.hpp"

namespace lexatlas::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Work tiny{.core_seconds = 1e-6};
constexpr Work modest{.core_seconds = 0.1};
constexpr Work huge{.core_seconds = 1e4};

using enum DeviceKind;
using namespace std::chrono_literals;

Fake at(std::string address) {
    return {.hardware = {.description = "a fake", .address = std::move(address)}};
}

std::vector<std::string> names_in(const std::vector<Worker*>& crew) {
    std::vector<std::string> names(crew.size());
    std::ranges::transform(crew, names.begin(), &Worker::name);
    return names;
}

TEST(Coordinator, StartsTheGpuOnlyForWorkThatRepaysIt) {
    Context context = context_with({.threads = 1}, {{}, {}});
    Coordinator& coordinator = context.coordinator;
    EXPECT_THAT(names_in(coordinator.crew({0.3})), ElementsAre("cpu"));
    EXPECT_EQ(coordinator.roster().workers().size(), 1);
    coordinator.expect({.core_seconds = 10});
    EXPECT_THAT(names_in(coordinator.crew(modest)), ElementsAre("cuda"));
    EXPECT_THAT(names_in(coordinator.crew(tiny)), ElementsAre("cpu"));
    EXPECT_FALSE(coordinator.roster().workers().back()->starting.valid());
    EXPECT_THAT(names_in(coordinator.crew(huge)), ElementsAre("cuda", "cuda:1"));
    EXPECT_THAT(names_in(coordinator.crew({.core_seconds = 100, .gpu_cores = 1})),
                ElementsAre("cuda", "cuda:1", "cpu"));
}

TEST(Coordinator, StartsAGpuNoFasterThanTheCpuOnlyIfBothCanWork) {
    const auto speed_on = [](std::size_t count) {
        Tasks tasks = Tasks::even("train", count, {.core_seconds = 10, .gpu_cores = 1});
        tasks.one_thread_each = true;
        return context_with({.threads = 1}, {{}}).coordinator.speeds_for(tasks).speed;
    };
    EXPECT_EQ(speed_on(2), 1);
    EXPECT_EQ(speed_on(100), 2);
}

TEST(Coordinator, UsesOnlyTheDevicesNamed) {
    const auto crew = [](std::vector<DeviceKind> kinds, Work work) {
        return names_in(context_with({.devices = std::move(kinds), .threads = 1}, {{}}, {{}})
                            .coordinator.crew(work));
    };
    EXPECT_THAT(crew({cpu}, huge), ElementsAre("cpu"));
    EXPECT_THAT(crew({cuda}, tiny), ElementsAre("cuda"));
    EXPECT_THAT(crew({opencl}, huge), ElementsAre("opencl"));
    EXPECT_THAT(crew({cpu, cuda, opencl}, modest), ElementsAre("cuda", "opencl", "cpu"));
}

TEST(Coordinator, DrivesNoChipTwice) {
    Context context =
        context_with({}, {at("0000:3b:00")}, {at("0000:3b:00"), at("0000:5e:00"), at("host")});
    EXPECT_THAT(names_in(context.coordinator.crew(huge)), ElementsAre("cuda", "opencl:1"));
    const auto workers = context.coordinator.roster().workers();
    EXPECT_EQ(workers[2]->reason, "not used: it is the same chip as cuda");
    EXPECT_EQ(workers[4]->reason, "not used: it is the same chip as cpu");
}

TEST(Coordinator, RanksOnAHostDealOutItsGpusAndCores) {
    const auto crew = [](Team::Seat seat, std::vector<DeviceKind> kinds) {
        Context context({.devices = std::move(kinds)}, {},
                        std::make_shared<Team>(Team::Seats{.cores = {.count = 1000}, .gpus = seat}),
                        fakes({{}, {}, {}}));
        EXPECT_EQ(thread_count(), 1);
        return names_in(context.coordinator.crew(huge));
    };
    EXPECT_THAT(crew({.number = 0, .count = 2}, {}), ElementsAre("cuda", "cuda:2"));
    EXPECT_THAT(crew({.number = 1, .count = 2}, {}), ElementsAre("cuda:1"));
    EXPECT_THAT(crew({.number = 4, .count = 5}, {}), ElementsAre("cpu"));
    EXPECT_THAT(crew({.number = 4, .count = 5}, {cuda}), ElementsAre("cuda:1"));
}

TEST(Coordinator, FallsBackAndSaysWhyOnce) {
    std::vector<std::string> lines;
    Context context(
        {}, [&](std::string_view line) { lines.emplace_back(line); }, std::make_shared<Team>(),
        fakes({}));
    EXPECT_EQ(context.coordinator.choose(huge).name(), "cpu");
    EXPECT_EQ(context.coordinator.choose(huge).name(), "cpu");
    EXPECT_THAT(lines, ElementsAre(testing::StartsWith("using the CPU: no driver")));
}

TEST(Coordinator, ARoleThatIsDeclinedRunsElsewhereWithOneWarning) {
    constexpr Work algebra{.core_seconds = 1e4, .roles = {Role::dense_linear, Role::dense_algebra}};
    const Fake lacking{.declined = Role::dense_algebra};
    Context context = context_with({.devices = {cuda}}, {lacking, lacking});
    Coordinator& coordinator = context.coordinator;
    const auto name = [](Device& device) { return device.name(); };
    EXPECT_EQ(coordinator.run("train", algebra, name), "cpu");
    coordinator.run(Tasks::even("train", 100, algebra),
                    [](Batch, Device& device) { EXPECT_EQ(device.name(), "cpu"); });
    EXPECT_EQ(coordinator.roster().cpu().tasks, 101);
    EXPECT_EQ(coordinator.run("map", huge, name), "fake");
    EXPECT_EQ(coordinator.run("train", {.roles = {Role::dense_linear}}, name), "fake");
    EXPECT_THAT(context.journal.warnings(),
                ElementsAre("not using cuda for LS-SVM and LP-SVM: install its library"));

    Context two_kinds = context_with({.devices = {cuda, opencl}}, {lacking}, {{}});
    EXPECT_THAT(names_in(two_kinds.coordinator.crew(algebra)), ElementsAre("opencl"));
}

TEST(Coordinator, ARoleThatIsExpectedIsPreparedInTheBackgroundAndOnce) {
    std::promise<Role> asked;
    std::promise<void> go;
    int times = 0;
    const auto prepare = [&](Role role) {
        if (++times == 1) asked.set_value(role);
        go.get_future().wait();
    };
    Context context = context_with({.threads = 1}, {{.prepare = prepare}});
    const Work linear{.core_seconds = 10, .roles = {Role::sparse_linear}};
    context.coordinator.expect(linear);
    EXPECT_EQ(asked.get_future().get(), Role::sparse_linear);
    EXPECT_EQ(context.coordinator.choose(modest).device().name(), "fake");
    go.set_value();
    EXPECT_EQ(context.coordinator.run("train", linear, [&](Device&) { return times; }), 1);
    // A short stage does not repay another role's libraries.
    EXPECT_TRUE(
        context.coordinator.choose({.core_seconds = 0.05, .roles = {Role::dense_linear}}).is_cpu());
}

TEST(Coordinator, ANamedDeviceThatIsMissingOrFailsIsAnError) {
    Context missing = context_with({.devices = {cpu, cuda}}, {});
    EXPECT_THAT(error_of([&] { missing.coordinator.choose(tiny); }),
                HasSubstr("--device cuda: no driver"));

    Context failing = context_with({.devices = {cuda}}, {{.failing_call = 1}});
    const auto step = [](Device& device) { return &device.kernels(); };
    EXPECT_THAT(error_of([&] { failing.coordinator.run("map", tiny, step); }),
                HasSubstr("has failed"));
}

TEST(Coordinator, EveryTaskIsDoneOnceWhicheverDevicesFail) {
    for (std::size_t call = 1; call < 12; ++call) {
        Context context = context_with({.devices = {cuda, opencl}},
                                       {{.failing_call = call, .delay = 1ms}, {.failing_call = 3}},
                                       {{.delay = 1ms}});
        std::vector<int> times(1000);
        context.coordinator.run(Tasks::even("train", times.size(), huge),
                                [&](Batch batch, Device& device) {
                                    device.kernels();
                                    for (std::size_t task = batch.first; task < batch.last; ++task)
                                        ++times[task];
                                });
        ASSERT_THAT(times, testing::Each(1)) << call;
    }
}

TEST(Coordinator, TheCpuDoesNotWaitForAGpuThatIsStillStarting) {
    std::promise<void> go;
    Context context =
        context_with({.devices = {cpu, cuda}, .threads = 1}, {{.start = go.get_future().share()}});
    const Tasks tasks = Tasks::even("train", 100, {.core_seconds = 1, .gpu_cores = 1});
    context.coordinator.run(tasks, [](Batch, Device& device) { EXPECT_EQ(device.name(), "cpu"); });
    EXPECT_EQ(context.coordinator.roster().cpu().tasks, 100);
    go.set_value();
}

/// Workers that all claim one speed, on a simulated clock.
TEST(TaskQueue, UnequalWorkersFinishTogether) {
    TaskQueue queue(std::vector(2000, 0.01), {});
    const std::vector<double> speeds{1, 1, 0.4, 2.5};
    std::vector<double> clocks(speeds.size());
    for (;;) {
        const std::size_t next = std::ranges::min_element(clocks) - clocks.begin();
        const Batch batch = queue.take({.share = 0.25, .least = 0.02, .most = INFINITY});
        if (batch.size() == 0) break;
        clocks[next] += 0.01 * static_cast<double>(batch.size()) / speeds[next];
    }
    EXPECT_LT(std::ranges::max(clocks), 1.05 * std::ranges::min(clocks));
}

/// A GPU does a task in 1/60 of the time of a core, and 14 cores take one each.
TEST(TaskQueue, CoresThatTakeWholeRoundsShortenAGpusJob) {
    for (const std::size_t count : {120, 160, 240, 1000}) {
        TaskQueue queue(std::vector(count, 1.0), {});
        double gpu = 0;
        double cores = 0;
        for (bool declined = false;;) {
            if (!declined && cores <= gpu) {
                const Batch batch = queue.take({.share = 14.0 / 76,
                                                .most = INFINITY,
                                                .abreast = 14,
                                                .largest_part = 1.0 / 60});
                cores += static_cast<double>(divide_up(batch.size(), 14));
                declined = batch.size() == 0;
                continue;
            }
            const Batch batch = queue.take({.share = 60.0 / 76, .most = INFINITY, .abreast = 8});
            if (batch.size() == 0) break;
            gpu += ratio(batch.size(), 60);
        }
        EXPECT_LT(std::max(gpu, cores), 0.89 * ratio(count, 60)) << count;
    }
}

TEST(TaskQueue, SkipsWhatIsFinishedAndLetsASlowWorkerDecline) {
    TaskQueue queue({1, 1, 1, 1, 50, 1}, std::array{Batch{.first = 2, .last = 4}});
    const TaskQueue::Request all{.most = INFINITY};
    EXPECT_EQ(queue.take(all).last, 2);
    EXPECT_EQ(queue.take({.most = INFINITY, .largest_part = 0.1}).size(), 0);
    EXPECT_EQ(queue.take(all).size(), 2);
    EXPECT_EQ(queue.take(all).first, 6);
}

Rows count_three_terms(TermStream& stream, const std::vector<Index>& frequencies) {
    return stream.finish([&](TermCounter& counter) {
        EXPECT_EQ(counter.document_frequencies(), frequencies);
        return std::pair(counter.finish(std::vector<Index>{1, no_index, 0}, 2), Weighting{});
    });
}

TEST(Coordinator, ReadingGoesOnWhileTheGpuStartsAndThenStreamsToIt) {
    std::promise<void> go;
    Context context = context_with({.devices = {cuda}}, {{.start = go.get_future().share()}});
    const TermBatch batch{.terms = std::vector<Index>(5'000'000, 2), .ends = {5'000'000}};
    TermStream stream(context);
    stream.add(batch, 3, huge);  // This would never return if it waited.
    go.set_value();
    context.coordinator.choose(huge).starting.wait();
    stream.add(batch, 3, huge);
    EXPECT_THAT(context.journal.stages(),
                testing::Contains(testing::Field(&StageRecord::name, "tfidf")));
    EXPECT_EQ(count_three_terms(stream, {0, 0, 2})->shape().rows, 2);
}

TEST(Coordinator, ASmallGpuOrSeveralCountInShards) {
    for (const std::vector<DeviceKind>& kinds : {std::vector{cuda}, std::vector{cuda, opencl}}) {
        Context context = context_with({.devices = kinds}, {{.memory = 10'000}}, {{}});
        TermStream stream(context);
        for (Index term = 0; term < 9; ++term)
            stream.add({.terms = std::vector<Index>(100, term % 3), .ends = {100}}, 3, huge);
        EXPECT_EQ(dense_of(transpose(count_three_terms(stream, {3, 3, 3})->host().sparse())),
                  (Dense{{0, 0, 1, 0, 0, 1, 0, 0, 1}, {1, 0, 0, 1, 0, 0, 1, 0, 0}}));
    }
}

}  // namespace
}  // namespace lexatlas::test
