#include "tests/support/devices.hpp"

#include <cstdlib>

#include "compute/cpu/cpu_device.hpp"
#include "compute/modules.hpp"

namespace lexatlas::test {

void OnEachDevice::SetUp() {
    try {
        if (GetParam() == DeviceKind::cpu) {
            device_ = make_cpu_device();
            return;
        }
        backend_ = load_backend(GetParam());
        backend_->find();
        device_ = backend_->open(0, 0);
    } catch (const DeviceError& error) {
        const char* required = secure_getenv("LEXATLAS_REQUIRE_GPU");
        if (required && std::string_view(required) == "1") FAIL() << error.what();
        GTEST_SKIP() << error.what();
    }
}

}  // namespace lexatlas::test
