#include <gmock/gmock.h>

#include "core/output_file.hpp"
#include "pipeline/clustering.hpp"
#include "pipeline/training.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fake_device.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::HasSubstr;
using enum DeviceKind;

/// Each kind of job. A fake computes as the CPU does, so the model must be the same to the byte.
class Recovery : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        Random random(3);
        work.write("in.jsonl", topic_documents(400, 3, 1));
        work.write("in.svm", random_clouds(90, 4, 3, random).libsvm());
        Context plain({.devices = {cpu}});
        expected = model_from(plain);
    }

    std::string model_from(Context& context) {
        const std::string& job = GetParam();
        OutputFile file(work / "model");
        const Input texts{.paths = {work / "in.jsonl"}};
        if (job == "map") {
            const ClusterOptions options{
                .map = {.clusters = 3, .columns = 6, .rows = 5, .epochs = 4}};
            cluster(texts, options, context).map.save(file);
        } else if (job == "text") {
            train(texts, {}, context).predictor.save(file);
        } else {
            const TrainOptions options{
                .solver = parse_name<Solver>(job, "solver"),
                .probability = true,
                .search = SearchOptions{.costs = {1, 4}, .gammas = {0.5}, .folds = 2}};
            train({.paths = {work / "in.svm"}}, options, context).predictor.save(file);
        }
        file.commit();
        return work.read("model");
    }

    /// Calls `attempt(n)` for n from 1, until it returns false.
    template <class Attempt>
    static void for_each_call(const Attempt& attempt) {
        std::size_t call = 1;
        // LP-SVM makes thousands.
        while (attempt(call) && !HasFailure()) call += GetParam() == "lp" ? 1 + call / 2 : 1;
        EXPECT_GT(call, 3);
    }

    Workspace work;
    std::string expected;
};

TEST_P(Recovery, AnotherDeviceTakesOverFromOneThatFailsAtAnyCall) {
    for_each_call([&](std::size_t call) {
        // The second is too weak to be given anything until then.
        const Fake spare{
            .hardware = {.description = "a spare", .address = {}, .strength = {.single = 1e-3}}};
        Context context = context_with({.devices = {cuda}}, {{.failing_call = call}, spare});
        EXPECT_TRUE(model_from(context) == expected) << call;
        return std::ranges::count(context.journal.warnings(),
                                  "going on without cuda: the fake has failed") == 1;
    });
}

TEST_P(Recovery, DevicesThatShareAJobAndFailGiveTheSameModel) {
    for (const std::size_t call : {std::size_t{1}, std::size_t{4}, std::size_t{9}, SIZE_MAX}) {
        Context context = context_with({.devices = {cpu, cuda, opencl}}, {{.failing_call = call}},
                                       {{.failing_call = call / 2 + 6}});
        EXPECT_TRUE(model_from(context) == expected) << call;
    }
}

TEST_P(Recovery, AJobThatIsKilledAtAnyCallCarriesOnFromItsCheckpoint) {
    std::size_t tasks_left = SIZE_MAX;
    std::size_t all_tasks = 0;
    for_each_call([&](std::size_t call) {
        const ComputeOptions options{.devices = {cuda}, .checkpoint = work / std::to_string(call)};
        Context killed = context_with(options, {{.failing_call = call, .fatal = true}});
        const std::string error = error_of([&] { model_from(killed); });
        Context resumed = context_with(options, {{}});
        EXPECT_TRUE(model_from(resumed) == expected) << call;
        const std::size_t tasks = resumed.coordinator.roster().workers().back()->tasks;
        EXPECT_LE(tasks, std::exchange(tasks_left, tasks));
        all_tasks = std::max(all_tasks, tasks);
        return error == "killed";
    });
    EXPECT_LT(tasks_left, all_tasks);
}

TEST_P(Recovery, ACheckpointOfAnotherJobIsRefusedAndADamagedPartIsRedone) {
    const auto attempt = [&](std::uint64_t seed) {
        Context context({.devices = {cpu}, .seed = seed, .checkpoint = work / "kept"});
        return error_of([&] { EXPECT_TRUE(model_from(context) == expected); });
    };
    EXPECT_EQ(attempt(1), "");
    work.ok("truncate -s -1 kept/[01]*");
    EXPECT_EQ(attempt(1), "");
    EXPECT_THAT(attempt(2), HasSubstr("the checkpoint was made with other options"));
    work.ok("sed -i '$d' in.jsonl in.svm");
    EXPECT_THAT(attempt(1), HasSubstr("the checkpoint was made with other data"));
}

INSTANTIATE_TEST_SUITE_P(Of, Recovery, testing::Values("map", "text", "smo", "lssvm", "lp"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace lexatlas::test
