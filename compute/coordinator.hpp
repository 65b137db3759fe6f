#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string_view>
#include <vector>

#include "compute/device.hpp"
#include "compute/options.hpp"
#include "core/error.hpp"
#include "core/journal.hpp"

namespace lexatlas {

/// The size of a piece of work, as the seconds that one typical core would need. It is worked out
/// from sizes and never timed, so that the same command always makes the same choices.
struct Work {
    double core_seconds = 0;
};

/// Decides which device runs each stage of a job, and hides the GPU's start behind other work.
class Coordinator {
public:
    using OpenGpu = std::function<std::unique_ptr<Device>()>;

    /// `open_gpu` stands in for the CUDA module in tests.
    Coordinator(const ComputeOptions& options, Journal& journal, OpenGpu open_gpu = {});

    /// Says that `work` is on its way. If it is worth a GPU, one is started in the background.
    void expect(Work work);
    /// The GPU has been asked for, and `choose` may have to wait for it.
    [[nodiscard]] bool gpu_is_starting() const;

    /// The device that will finish `work` sooner, among those allowed.
    Device& choose(Work work);
    Device& cpu() { return *cpu_; }

    /// Runs `step(device)` as the stage `name`. If the GPU fails and the CPU is allowed, it says
    /// so and runs the step again there.
    template <class Step>
    auto run(std::string_view name, Work work, const Step& step) {
        for (;;) {
            Device& device = choose(work);
            const double start = journal_.now();
            try {
                auto result = step(device);
                journal_.record(name, device.name(), start);
                return result;
            } catch (const DeviceError& error) {
                if (!give_up_on(device, error)) throw;
            }
        }
    }

    /// Stops using a GPU that has failed. False if there is no other device to turn to.
    bool give_up_on(const Device& device, const DeviceError& error);

    /// The devices that have been started.
    [[nodiscard]] std::vector<const Device*> devices() const;

private:
    void start_gpu();
    void await_gpu();

    Journal& journal_;
    OpenGpu open_gpu_;
    bool cpu_allowed_;
    bool gpu_allowed_;
    bool gpu_required_;
    std::unique_ptr<Device> cpu_;
    std::future<std::unique_ptr<Device>> starting_;
    std::unique_ptr<Device> gpu_;
};

}  // namespace lexatlas
