#include "tests/support/devices.hpp"

#include <cstdlib>

#include "compute/cpu/cpu_device.hpp"
#include "compute/schedule/modules.hpp"
#include "tests/support/variables.hpp"

namespace lexatlas::test {
namespace {

bool is_set(const char* variable) {
    const char* value = secure_getenv(variable);
    return value != nullptr && std::string_view(value) == "1";
}

}  // namespace

void OnEachDevice::SetUp() {
    try {
        if (GetParam() != DeviceKind::cpu) {
            backend_ = load_backend(GetParam());
            backend_->find();
        }
        device_ = open_device();
    } catch (const DeviceError& error) {
        if (is_set("LEXATLAS_REQUIRE_GPU") ||
            (GetParam() == DeviceKind::opencl && is_set("LEXATLAS_REQUIRE_OPENCL")))
            FAIL() << error.what();
        GTEST_SKIP() << error.what();
    }
}

void OnEachDevice::take_for_a_geforce(std::size_t memory) {
    Variables variables;
    variables.set("LEXATLAS_SLOW_DOUBLES", "1");
    device_ = open_device(memory);
}

std::unique_ptr<Device> OnEachDevice::open_device(std::size_t memory) {
    return backend_ ? backend_->open(0, memory) : make_cpu_device(memory);
}

}  // namespace lexatlas::test
