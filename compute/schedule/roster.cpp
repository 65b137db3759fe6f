#include "compute/schedule/roster.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/cpu/blas.hpp"
#include "compute/cpu/cpu_device.hpp"
#include "core/error.hpp"
#include "core/host.hpp"
#include "core/names.hpp"
#include "core/parallel.hpp"

namespace lexatlas {

std::string Worker::name() const {
    return number == 0 ? std::string(name_of(kind)) : fmt::format("{}:{}", name_of(kind), number);
}

double Worker::speed(Work work) const {
    if (is_cpu()) return static_cast<double>(thread_count());
    const auto [single, doubles] = hardware.strength;
    return work.gpu_cores / ((1 - work.double_share) / single + work.double_share / doubles);
}

Roster::Roster(const ComputeOptions& options, const Team& team, Journal& journal, LoadBackend load)
    : options_(options), seats_(team.seats()), journal_(journal), load_(std::move(load)) {
    std::size_t memory = options.memory;
    if (memory == 0 && seats_.host.count > 1)
        memory = available_memory() / 10 * 7 / seats_.host.count;
    std::promise<std::shared_ptr<Device>> started;
    started.set_value(make_cpu_device(memory));
    cpu_.starting = started.get_future();
    cpu_.hardware = {.description = cpu_description(), .address = std::string(Hardware::host)};
    cpu_.reason = allows(DeviceKind::cpu)
                      ? "it reads and writes, and takes the work that no accelerator does sooner"
                      : "it reads and writes";
    if (!options.devices.empty()) recruit(Reach::first);
}

bool Roster::allows(DeviceKind kind) const {
    return options_.devices.empty() || std::ranges::count(options_.devices, kind) > 0;
}

void Roster::recruit(Reach reach) {
    if (reach <= reach_) return;
    reach_ = reach;
    search_further();
}

void Roster::prepare(Roles roles) {
    if (prepares(roles)) return;
    for (const Role role : roles.list()) wanted_.insert(role);
    search_further();
}

bool Roster::prepares(Roles roles) const {
    return std::ranges::includes(wanted_, roles.list());
}

void Roster::search_further() {
    auto step = [this, reach = reach_, roles = wanted_, earlier = search_] {
        if (earlier.valid()) earlier.get();
        if (reach != Reach::none) search(reach);
        for (Worker& worker : found_) {
            for (const Role role : roles) offer(worker, role);
        }
    };
    search_ = std::async(std::launch::async, std::move(step));
}

void Roster::search(Reach reach) {
    bool enough = false;
    for (std::size_t k = 1; k < names_of(DeviceKind{}).size(); ++k) {
        const auto kind = static_cast<DeviceKind>(k);
        if (!options_.devices.empty()) enough = false;
        if (enough || !allows(kind)) continue;
        if (!backends_.contains(kind)) find(kind);
        for (Worker& worker : found_) {
            if (enough || worker.kind != kind || !worker.usable) continue;
            if (!worker.starting.valid()) start(worker);
            enough = reach == Reach::first;
        }
    }
}

void Roster::find(DeviceKind kind) {
    std::unique_ptr<Backend>& backend = backends_[kind];
    std::vector<Hardware> offered;
    try {
        backend = load_(kind);
        offered = backend->find();
        if (std::ranges::none_of(offered, &std::string::empty, &Hardware::problem)) {
            throw DeviceError(fmt::format("{} cannot be used: {}", offered.front().description,
                                          offered.front().problem));
        }
    } catch (const DeviceError& error) {
        missing_[kind] = error.what();
        return;
    }
    const bool named = !options_.devices.empty();
    std::vector<Worker*> usable;
    for (std::size_t number = 0; number < offered.size(); ++number) {
        if (!offered[number].problem.empty()) continue;
        const std::string& address = offered[number].address;
        Worker worker{.kind = kind, .number = number, .hardware = offered[number]};
        const auto twin = std::ranges::find_if(found_, [&](const Worker& other) {
            return !address.empty() && other.hardware.address == address;
        });
        const Worker* same = twin == found_.end() ? nullptr : &*twin;
        if (address == Hardware::host) same = &cpu_;
        // A kind that was named is used whatever else drives its chips.
        worker.usable = same == nullptr || (named && usable.empty());
        worker.reason = named ? "--device names it" : "it takes the work that repays its start";
        if (!worker.usable)
            worker.reason = fmt::format("not used: it is the same chip as {}", same->name());
        found_.push_back(std::move(worker));
        if (found_.back().usable) usable.push_back(&found_.back());
    }
    assign(usable);
}

/// The ranks of a host deal out its GPUs. One that is left without uses the CPU, or if it may not,
/// shares another's.
void Roster::assign(std::span<Worker* const> found) const {
    const auto [seat, ranks] = seats_.gpus;
    for (std::size_t i = 0; i < found.size(); ++i) {
        if (i % ranks == seat || (!allows(DeviceKind::cpu) && i == seat % found.size())) continue;
        found[i]->usable = false;
        found[i]->reason = "not used: another rank on this host has it";
    }
}

void Roster::start(Worker& worker) {
    const std::size_t gpus = std::ranges::count(found_, worker.kind, &Worker::kind);
    const std::size_t users = allows(DeviceKind::cpu) ? 1 : divide_up(seats_.gpus.count, gpus);
    worker.starting =
        std::async(std::launch::async, [this, &backend = *backends_[worker.kind], &worker, users] {
            const double start = journal_.now();
            std::shared_ptr<Device> device = backend.open(worker.number, options_.memory);
            if (users > 1 && options_.memory == 0)
                device = backend.open(worker.number, device->free_memory() / users);
            journal_.record("start", worker.name(), start);
            return device;
        });
}

void Roster::offer(Worker& worker, Role role) {
    if (!worker.starting.valid() || !worker.roles.insert(role).second) return;
    if (std::string reason = backends_[worker.kind]->declines(role); !reason.empty()) {
        declined_[{worker.kind, role}] = std::move(reason);
        return;
    }
    // A failure here is met again at the role's first use.
    auto step = [this, role, name = worker.name(), starting = worker.starting,
                 earlier = worker.preparing] {
        if (earlier.valid()) earlier.wait();
        Device& device = *starting.get();
        const double start = journal_.now();
        device.prepare(role);
        journal_.record("start", name, start);
    };
    worker.preparing = std::async(std::launch::async, std::move(step));
}

bool Roster::takes(const Worker& worker, Role role) {
    const auto refusal = declined_.find({worker.kind, role});
    if (refusal == declined_.end()) return true;
    if (told_declined_.insert(refusal->first).second) {
        const std::string message = fmt::format("not using {} for {}: {}", name_of(worker.kind),
                                                name_of(role), refusal->second);
        options_.devices.empty() ? journal_.note(message) : journal_.warn(message);
    }
    return false;
}

bool Roster::is_starting() const {
    if (!search_.valid()) return false;
    return search_.wait_for(std::chrono::seconds(0)) != std::future_status::ready ||
           std::ranges::any_of(found_, [](const Worker& worker) {
               return worker.starting.valid() && !worker.is_ready();
           });
}

std::vector<Worker*> Roster::accelerators(Roles roles) {
    if (!search_.valid()) return {};
    prepare(roles);
    search_.get();
    std::vector<std::string> reasons;
    for (const auto& [kind, reason] : missing_) {
        if (!options_.devices.empty())
            throw Error(
                fmt::format("--device {}: {}; --device cpu needs no GPU", name_of(kind), reason));
        reasons.push_back(reason);
    }
    std::vector<Worker*> started;
    for (Worker& worker : found_) {
        if (worker.usable && worker.starting.valid()) started.push_back(&worker);
    }
    if (!std::exchange(told_, true) && started.empty() && !reasons.empty())
        journal_.note(fmt::format("using the CPU: {}", fmt::join(reasons, "; ")));
    for (const Role role : roles.list())
        std::erase_if(started, [&](const Worker* worker) { return !takes(*worker, role); });
    return started;
}

std::vector<Library> Roster::libraries(DeviceKind kind) {
    if (kind == DeviceKind::cpu) return {{.name = "Eigen", .version = cpu::eigen().version}};
    const auto backend = backends_.find(kind);
    if (backend == backends_.end() || !backend->second) return {};
    return backend->second->libraries();
}

std::vector<const Worker*> Roster::workers() {
    if (search_.valid()) search_.get();
    std::vector<const Worker*> all{&cpu_};
    for (const Worker& worker : found_) all.push_back(&worker);
    return all;
}

}  // namespace lexatlas
