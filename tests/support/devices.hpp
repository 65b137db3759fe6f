#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compute/context.hpp"
#include "compute/ops/backend.hpp"
#include "core/names.hpp"

namespace lexatlas::test {

/// A test that runs once for each back end. It skips where there is no GPU, unless
/// LEXATLAS_REQUIRE_GPU=1. LEXATLAS_REQUIRE_OPENCL=1 does the same for OpenCL alone.
class OnEachDevice : public testing::TestWithParam<DeviceKind> {
protected:
    void SetUp() override;

    Device& device() { return *device_; }
    /// Another on the same hardware, with a budget of its own.
    std::unique_ptr<Device> open_device(std::size_t memory = 0);
    /// From now on `device()` has this budget, and works as one with slow double precision would.
    void take_for_a_geforce(std::size_t memory = 0);
    static ComputeOptions options(std::size_t memory = 0) {
        return {.devices = {GetParam()}, .memory = memory};
    }
    static std::string device_name() { return std::string(name_of(GetParam())); }

private:
    std::unique_ptr<Backend> backend_;
    std::unique_ptr<Device> device_;
};

#define LEXATLAS_ON_EACH_DEVICE(suite)                                                      \
    INSTANTIATE_TEST_SUITE_P(On, suite, testing::Values(DeviceKind::cpu, DeviceKind::cuda), \
                             [](const auto& test) { return std::string(name_of(test.param)); })

#define LEXATLAS_ON_CUDA(suite)                                            \
    INSTANTIATE_TEST_SUITE_P(On, suite, testing::Values(DeviceKind::cuda), \
                             [](const auto& test) { return std::string(name_of(test.param)); })

/// For the contract suites, which use nothing but `device()`.
#define LEXATLAS_ON_EACH_BACK_END(suite)                                                   \
    INSTANTIATE_TEST_SUITE_P(                                                              \
        On, suite, testing::Values(DeviceKind::cpu, DeviceKind::cuda, DeviceKind::opencl), \
        [](const auto& test) { return std::string(name_of(test.param)); })

/// The message of the `Failure` that `action` throws, or "" if it throws none.
template <class Failure = Error, class Action>
std::string error_of(const Action& action) {
    try {
        action();
    } catch (const Failure& failure) {
        return failure.what();
    }
    return "";
}

}  // namespace lexatlas::test
