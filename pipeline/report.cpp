#include "pipeline/report.hpp"

#include <algorithm>

#include "compute/cpu/cpu_device.hpp"
#include "compute/modules.hpp"
#include "core/names.hpp"

namespace lexatlas {

Json job_report(const Context& context, Json options) {
    const Journal& journal = context.journal;
    std::vector<StageRecord> records = journal.stages();
    std::ranges::stable_sort(records, {}, &StageRecord::start);
    Json::Array stages;
    for (const StageRecord& stage : records) {
        stages.emplace_back(Json::Object{{"name", stage.name},
                                         {"device", stage.device},
                                         {"start", stage.start},
                                         {"seconds", stage.seconds}});
    }
    Json::Array workers;
    std::size_t device_memory = 0;
    for (const Device* device : context.coordinator.devices()) {
        std::vector<std::string> names;
        double seconds = 0;
        for (const StageRecord& stage : records) {
            if (stage.device != device->name()) continue;
            names.push_back(stage.name);
            seconds += stage.seconds;
        }
        workers.emplace_back(Json::Object{{"device", device->name()},
                                          {"description", device->description()},
                                          {"stages", names},
                                          {"seconds", seconds}});
        if (device->name() != "cpu") device_memory += device->peak_memory();
    }
    return Json::Object{{"format", "lexatlas-report"},       {"version", 1},
                        {"seconds", journal.now()},          {"stages", std::move(stages)},
                        {"workers", std::move(workers)},     {"objectives", journal.objectives()},
                        {"peak_host_memory", peak_memory()}, {"peak_device_memory", device_memory},
                        {"options", std::move(options)},     {"warnings", journal.warnings()}};
}

Json list_devices(const ComputeOptions& options) {
    Json::Array devices;
    for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::cuda}) {
        try {
            const auto device = kind == DeviceKind::cpu
                                    ? make_cpu_device(options.memory)
                                    : load_backend(kind)->open(0, options.memory);
            devices.emplace_back(Json::Object{{"name", name_of(kind)},
                                              {"available", true},
                                              {"description", device->description()},
                                              {"memory", device->free_memory()}});
        } catch (const DeviceError& error) {
            devices.emplace_back(Json::Object{
                {"name", name_of(kind)}, {"available", false}, {"reason", error.what()}});
        }
    }
    return devices;
}

}  // namespace lexatlas
