#include "pipeline/report.hpp"

#include <algorithm>

#include "compute/schedule/sharing.hpp"
#include "core/names.hpp"

namespace lexatlas {

namespace {

/// What one rank did, as members of its `workers`.
Json::Array workers_of(Context& context) {
    Json::Array workers;
    for (const Worker* worker : context.coordinator.roster().workers()) {
        std::vector<std::string> names;
        double seconds = 0;
        for (const StageRecord& stage : context.journal.stages()) {
            if (stage.device != worker->name()) continue;
            names.push_back(stage.name);
            seconds += stage.seconds;
        }
        const bool unneeded = worker->usable && !worker->starting.valid();
        workers.emplace_back(Json::Object{
            {"rank", context.team.rank()},
            {"device", worker->name()},
            {"description", worker->hardware.description},
            {"reason", unneeded ? "not started: the job is too small for it" : worker->reason},
            {"stages", names},
            {"tasks", worker->tasks},
            {"seconds", seconds},
            {"finished", worker->finished},
            {"peak_memory",
             worker->tasks > 0 || worker->is_cpu() ? worker->device().peak_memory() : 0}});
    }
    return workers;
}

Json libraries_of(DeviceKind kind, Roster& roster) {
    Json::Array all;
    for (const auto& [name, version, problem] : roster.libraries(kind)) {
        const bool found = problem.empty();
        all.emplace_back(Json::Object{{"name", name},
                                      {"available", found},
                                      {found ? "version" : "reason", found ? version : problem}});
    }
    return all;
}

}  // namespace

Json job_report(Context& context, Json options) {
    const Journal& journal = context.journal;
    Json::Array stages;
    for (std::size_t rank = 0;
         std::vector<StageRecord>& records : gather(context.team, journal.stages())) {
        std::ranges::stable_sort(records, {}, &StageRecord::start);
        for (const StageRecord& stage : records) {
            stages.emplace_back(Json::Object{{"name", stage.name},
                                             {"device", stage.device},
                                             {"rank", rank},
                                             {"start", stage.start},
                                             {"seconds", stage.seconds}});
        }
        ++rank;
    }
    Json::Array workers;
    std::size_t device_memory = 0;
    for (const std::string& text : gather(context.team, Json(workers_of(context)).dump())) {
        for (const Json all = Json::parse(text); const Json& worker : all.items()) {
            workers.push_back(worker);
            if (worker["device"].text() != "cpu") device_memory += worker["peak_memory"].count();
        }
    }
    return Json::Object{{"format", "lexatlas-report"},
                        {"version", 1},
                        {"seconds", journal.now()},
                        {"stages", std::move(stages)},
                        {"workers", std::move(workers)},
                        {"bytes_sent", gather(context.team, context.team.bytes_sent())},
                        {"objectives", journal.objectives()},
                        {"peak_host_memory", peak_memory()},
                        {"peak_device_memory", device_memory},
                        {"options", std::move(options)},
                        {"warnings", journal.warnings()}};
}

void gather_warnings(Context& context) {
    for (const std::string& warning : joined(gather(context.team, context.journal.warnings()))) {
        if (std::ranges::count(context.journal.warnings(), warning) == 0)
            context.journal.warn(warning);
    }
}

Json list_devices(const ComputeOptions& options) {
    Context context({.threads = options.threads, .memory = options.memory});
    Roster& roster = context.coordinator.roster();
    roster.recruit(Roster::Reach::all);
    Json::Array devices;
    const auto add_missing = [&](std::string_view name, DeviceKind kind, std::string_view reason) {
        devices.emplace_back(Json::Object{{"name", name},
                                          {"available", false},
                                          {"reason", reason},
                                          {"libraries", libraries_of(kind, roster)}});
    };
    for (const Worker* worker : roster.workers()) {
        try {
            devices.emplace_back(Json::Object{
                {"name", worker->name()},
                {"available", true},
                {"description", worker->hardware.description},
                {"memory", worker->usable ? Json(worker->device().free_memory()) : Json()},
                {"auto", worker->usable},
                {"reason", worker->reason},
                {"libraries", libraries_of(worker->kind, roster)}});
        } catch (const DeviceError& error) {
            add_missing(worker->name(), worker->kind, error.what());
        }
    }
    for (const auto& [kind, reason] : roster.missing()) add_missing(name_of(kind), kind, reason);
    return devices;
}

}  // namespace lexatlas
