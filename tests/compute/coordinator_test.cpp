#include <future>

#include "features/shards.hpp"
#include "features/term_stream.hpp"
#include "pipeline/clustering.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fake_device.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Work tiny{1e-6};
constexpr Work modest{0.1};
constexpr Work huge{1e4};

std::unique_ptr<Device> open_fake() {
    return std::make_unique<FakeDevice>();
}

std::unique_ptr<Device> open_nothing() {
    throw DeviceError("no driver");
}

TEST(Coordinator, StartsTheGpuOnlyForWorkThatRepaysIt) {
    Context context({.threads = 1}, {}, open_fake);
    Coordinator& coordinator = context.coordinator;
    EXPECT_EQ(coordinator.choose(modest).name(), "cpu");
    EXPECT_EQ(coordinator.devices().size(), 1);
    coordinator.expect(huge);
    EXPECT_EQ(coordinator.choose(modest).name(), "fake");
    EXPECT_EQ(coordinator.choose(tiny).name(), "cpu");
}

TEST(Coordinator, UsesOnlyTheDevicesNamed) {
    EXPECT_EQ(
        Context({.devices = {DeviceKind::cpu}}, {}, open_fake).coordinator.choose(huge).name(),
        "cpu");
    EXPECT_EQ(
        Context({.devices = {DeviceKind::cuda}}, {}, open_fake).coordinator.choose(tiny).name(),
        "fake");
}

TEST(Coordinator, FallsBackAndSaysWhyOnce) {
    std::vector<std::string> lines;
    Context context({}, [&](std::string_view line) { lines.emplace_back(line); }, open_nothing);
    EXPECT_EQ(context.coordinator.choose(huge).name(), "cpu");
    EXPECT_EQ(context.coordinator.choose(huge).name(), "cpu");
    EXPECT_THAT(lines, ElementsAre("using the CPU: no driver"));
}

TEST(Coordinator, ANamedDeviceThatIsMissingOrFailsIsAnError) {
    Context missing({.devices = {DeviceKind::cuda}}, {}, open_nothing);
    EXPECT_THAT(error_of([&] { missing.coordinator.choose(tiny); }),
                HasSubstr("--device cuda: no driver"));
    Context failing({.devices = {DeviceKind::cuda}}, {},
                    [] { return std::make_unique<FakeDevice>(1); });
    const auto step = [](Device& device) { return &device.maps(); };
    EXPECT_THAT(error_of([&] { failing.coordinator.run("map", tiny, step); }),
                HasSubstr("has failed"));
}

TEST(Coordinator, ReadingGoesOnWhileTheGpuStartsAndThenStreamsToIt) {
    std::promise<void> go;
    Context context({.devices = {DeviceKind::cuda}}, {}, [started = go.get_future().share()] {
        started.wait();
        return open_fake();
    });
    const TermBatch batch{.terms = std::vector<Index>(5'000'000, 1), .ends = {5'000'000}};
    TermStream stream(context);
    stream.add(batch, 2, huge);  // This would never return if it waited.
    go.set_value();
    context.coordinator.choose(huge);
    stream.add(batch, 2, huge);
    EXPECT_THAT(context.journal.stages(),
                testing::Contains(testing::Field(&StageRecord::name, "tfidf")));
    EXPECT_THAT(
        stream.finish([](TermCounter& counter, Device&) { return counter.document_frequencies(); }),
        ElementsAre(0, 2));
}

TEST(Coordinator, ASmallGpuCountsInShards) {
    Context context({.devices = {DeviceKind::cuda}}, {},
                    [] { return std::make_unique<FakeDevice>(SIZE_MAX, 10'000); });
    TermStream stream(context);
    for (Index term = 0; term < 9; ++term)
        stream.add({.terms = std::vector<Index>(100, term % 3), .ends = {100}}, 3, huge);
    const Rows weights = stream.finish([](TermCounter& counter, Device& device) {
        EXPECT_THAT(counter.document_frequencies(), ElementsAre(3, 3, 3));
        return weigh_in_shards(device, counter.finish(std::vector<Index>{1, no_index, 0}, 2), {});
    });
    EXPECT_EQ(dense_of(transpose(weights->host())),
              (Dense{{0, 0, 1, 0, 0, 1, 0, 0, 1}, {1, 0, 0, 1, 0, 0, 1, 0, 0}}));
}

TEST(Coordinator, AMapSurvivesTheGpuFailingAtAnyCall) {
    Workspace work;
    const Input input{.paths = {work.write("in.jsonl", topic_documents(3000, 3, 1))}};
    const ClusterOptions options{.map = {.clusters = 3, .columns = 6, .rows = 5, .epochs = 4}};
    Context plain({.devices = {DeviceKind::cpu}});
    const Atlas expected = cluster(input, options, plain).atlas;
    for (std::size_t call = 1;; ++call) {
        Context context({.devices = {DeviceKind::cpu, DeviceKind::cuda}, .threads = 1}, {},
                        [&] { return std::make_unique<FakeDevice>(call); });
        ASSERT_EQ(cluster(input, options, context).atlas.placements, expected.placements) << call;
        if (context.journal.warnings().empty()) {
            EXPECT_GT(call, 4);
            break;
        }
        EXPECT_THAT(context.journal.warnings(),
                    ElementsAre("going on with the CPU: the fake has failed"));
    }
}

}  // namespace
}  // namespace lexatlas::test
