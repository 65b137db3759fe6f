#pragma once

#include "compute/cpu/cpu_device.hpp"
#include "core/error.hpp"

namespace lexatlas::test {

/// Stands in for a GPU. The CPU does its work, until the `failing_call`th time that it is asked for
/// a role, counted from 1; from then on it is broken.
class FakeDevice final : public Device {
public:
    explicit FakeDevice(std::size_t failing_call = SIZE_MAX, std::size_t memory = 0)
        : worker_(make_cpu_device(memory)), failing_call_(failing_call) {}

    [[nodiscard]] std::string name() const override { return "fake"; }
    [[nodiscard]] std::string description() const override { return "a fake"; }
    [[nodiscard]] std::size_t free_memory() const override { return worker_->free_memory(); }
    [[nodiscard]] std::size_t peak_memory() const override { return 0; }

    FeatureOps& features() override { return call().features(); }
    MapOps& maps() override { return call().maps(); }
    KernelOps& kernels() override { return call().kernels(); }
    LinearOps& linear() override { return call().linear(); }
    DenseOps& dense() override { return call().dense(); }

private:
    Device& call() {
        if (++calls_ >= failing_call_) throw DeviceError("the fake has failed");
        return *worker_;
    }

    std::unique_ptr<Device> worker_;
    std::size_t failing_call_;
    std::size_t calls_ = 0;
};

}  // namespace lexatlas::test
