#include "gpu/cuda/chips.hpp"

#include "tests/support/devices.hpp"
#include "tests/support/fake_device.hpp"

namespace lexatlas::test {
namespace {

using cuda::Chip;
using testing::HasSubstr;

constexpr Chip h100{.capability = 90,
                    .processors = 132,
                    .kilohertz = 1'980'000,
                    .memory_kilohertz = 2'619'000,
                    .bus_bits = 5120,
                    .floats_per_double = 2};
constexpr Chip rtx_4090{.capability = 89,
                        .processors = 128,
                        .kilohertz = 2'520'000,
                        .memory_kilohertz = 10'501'000,
                        .bus_bits = 384,
                        .floats_per_double = 64};

std::string problem_of(int capability, std::vector<int> compiled, std::vector<int> portable,
                       int driver) {
    Chip chip = h100;
    chip.capability = capability;
    return why_it_cannot_run(chip, {.compiled = compiled, .portable = portable, .toolkit = 13010},
                             driver);
}

TEST(Chips, NeedCodeOfTheirGenerationOrPtxAndADriverThatReadsIt) {
    for (const int capability : {75, 80, 86, 89, 90})
        EXPECT_EQ(problem_of(capability, {75, 80, 90}, {90}, 13000), "") << capability;
    EXPECT_EQ(problem_of(120, {75, 80, 90}, {90}, 13010), "");
    EXPECT_THAT(problem_of(120, {75, 80, 90}, {90}, 13000), HasSubstr("a driver for CUDA 13.1"));
    EXPECT_THAT(problem_of(70, {75, 80, 90}, {90}, 13010), HasSubstr("older than"));
    EXPECT_THAT(problem_of(80, {86, 90}, {90}, 13010), HasSubstr("CUDAARCHS=80"));
}

TEST(Chips, AGeForceIsSlowerByItsMemoryAndFarSlowerOnDoubles) {
    EXPECT_EQ(strength_of(h100).single, 1);
    EXPECT_EQ(strength_of(h100).doubles, 1);
    EXPECT_NEAR(strength_of(rtx_4090).single, 1008.0 / 3352, 1e-3);
    EXPECT_NEAR(strength_of(rtx_4090).doubles, 1.29 / 33.5, 1e-3);
}

TEST(Chips, WorkInDoublesStaysOnTheCpuWhereThatIsFaster) {
    Context context = context_with(
        {.threads = 1},
        {{.hardware = {.description = "", .address = "", .strength = strength_of(rtx_4090)}}});
    Work work{.core_seconds = 1e4, .gpu_cores = 20};
    EXPECT_EQ(context.coordinator.choose(work).name(), "cuda");
    work.double_share = 1;
    EXPECT_EQ(context.coordinator.choose(work).name(), "cpu");
}

TEST(Chips, OneThatCannotRunIsNotOffered) {
    const Fake old{.hardware = {.description = "GTX 1080", .address = "", .problem = "too old"}};
    const ComputeOptions options{.devices = {DeviceKind::cuda}, .threads = 1};
    EXPECT_EQ(context_with(options, {old, {}}).coordinator.choose({1e4}).name(), "cuda:1");
    EXPECT_THAT(error_of([&] { context_with(options, {old}).coordinator.choose({1e4}); }),
                HasSubstr("GTX 1080 cannot be used: too old"));
    EXPECT_EQ(context_with({.threads = 1}, {old}).coordinator.choose({1e4}).name(), "cpu");
}

}  // namespace
}  // namespace lexatlas::test
