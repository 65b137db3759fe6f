#include "compute/coordinator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/cpu/cpu_device.hpp"
#include "compute/modules.hpp"
#include "core/parallel.hpp"

namespace lexatlas {
namespace {

/// Starting and stopping CUDA takes about this long, so a shorter job is better off without.
constexpr double gpu_start_seconds = 0.5;
/// A running GPU needs about this long for the copies and launches of the smallest stage.
constexpr double gpu_stage_seconds = 0.002;

double seconds_on_cpu(Work work) {
    return work.core_seconds / static_cast<double>(thread_count());
}

bool lists(const ComputeOptions& options, DeviceKind kind) {
    return std::ranges::find(options.devices, kind) != options.devices.end();
}

}  // namespace

Coordinator::Coordinator(const ComputeOptions& options, Journal& journal, OpenGpu open_gpu)
    : journal_(journal),
      open_gpu_(std::move(open_gpu)),
      cpu_allowed_(options.devices.empty() || lists(options, DeviceKind::cpu)),
      gpu_allowed_(options.devices.empty() || lists(options, DeviceKind::cuda)),
      gpu_required_(lists(options, DeviceKind::cuda)),
      cpu_(make_cpu_device(options.memory)) {
    if (!open_gpu_) {
        open_gpu_ = [memory = options.memory] {
            auto backend = load_backend(DeviceKind::cuda);
            backend->find();
            return backend->open(0, memory);
        };
    }
    if (gpu_required_) start_gpu();
}

void Coordinator::start_gpu() {
    if (!gpu_allowed_ || gpu_ || starting_.valid()) return;
    starting_ = std::async(std::launch::async, [&journal = journal_, open = open_gpu_] {
        const double start = journal.now();
        std::unique_ptr<Device> device = open();
        journal.record("start", device->name(), start);
        return device;
    });
}

void Coordinator::await_gpu() {
    if (!starting_.valid()) return;
    try {
        gpu_ = starting_.get();
    } catch (const DeviceError& error) {
        if (gpu_required_) {
            throw Error(fmt::format("--device cuda: {}; --device cpu needs no GPU", error.what()));
        }
        gpu_allowed_ = false;
        journal_.note(fmt::format("using the CPU: {}", error.what()));
    }
}

void Coordinator::expect(Work work) {
    if (seconds_on_cpu(work) > gpu_start_seconds) start_gpu();
}

bool Coordinator::gpu_is_starting() const {
    return starting_.valid() &&
           starting_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

Device& Coordinator::choose(Work work) {
    expect(work);
    const bool worth_it = !cpu_allowed_ || seconds_on_cpu(work) > gpu_stage_seconds;
    if (worth_it || gpu_required_) await_gpu();
    return worth_it && gpu_allowed_ && gpu_ ? *gpu_ : *cpu_;
}

bool Coordinator::give_up_on(const Device& device, const DeviceError& error) {
    if (&device == cpu_.get() || !cpu_allowed_) return false;
    gpu_allowed_ = false;
    journal_.warn(fmt::format("going on with the CPU: {}", error.what()));
    return true;
}

std::vector<const Device*> Coordinator::devices() const {
    if (gpu_) return {cpu_.get(), gpu_.get()};
    return {cpu_.get()};
}

}  // namespace lexatlas
