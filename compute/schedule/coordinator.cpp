#include "compute/schedule/coordinator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

#include "core/parallel.hpp"
#include "core/statistics.hpp"

namespace lexatlas {
namespace {

// In seconds.
/// Starting and stopping a GPU takes about this long, so it must save more.
constexpr double gpu_start = 0.4;
/// cuSPARSE adds this, and the libraries of any other role this.
constexpr double sparse_start = 0.01;
constexpr double dense_start = 0.09;
/// A running GPU needs about this long for the copies and launches of the smallest stage.
constexpr double gpu_stage = 0.002;
/// Further GPUs join a stage that would take the first this long,
constexpr double long_on_gpu = 1;
/// and the CPU one that it would shorten by this much.
constexpr double worthwhile = 0.1;
constexpr double shortest_batch = 0.02;
/// With a checkpoint.
constexpr double longest_batch = 30;

/// A CPU that would do less of a stage than this costs more than it gives: busy cores delay the
/// accelerator's own part on the host.
constexpr double least_cpu_share = 0.25;

double total_speed(std::span<Worker* const> workers, Work work) {
    double speed = 0;
    for (const Worker* worker : workers) speed += worker->speed(work);
    return speed;
}

/// An accelerator needs a core to drive it, and another for the host's part of its tasks.
std::size_t cores_left(std::size_t accelerators) {
    return thread_count() - std::min(2 * accelerators, thread_count() / 2);
}

TaskQueue::Request request_of(const Worker& worker, const Tasks& tasks,
                              const Coordinator::Supply& supply) {
    const Work work = tasks.work();
    const double speed = worker.speed(work);
    TaskQueue::Request request{.share = speed / supply.speed, .most = INFINITY};
    request.least = std::min(std::max(shortest_batch * speed, 4 * tasks.setup_core_seconds),
                             request.share * work.core_seconds);
    if (supply.brief)
        request.most =
            std::max(request.least, std::min(work.core_seconds / 16, longest_batch * speed));
    if (!worker.is_cpu()) {
        request.abreast = tasks.gpu_abreast;
        return request;
    }
    if (tasks.one_thread_each) request.abreast = thread_count();
    if (supply.accelerated_speed > 0)
        request.largest_part =
            speed / static_cast<double>(request.abreast) / supply.accelerated_speed;
    return request;
}

}  // namespace

Coordinator::Coordinator(const ComputeOptions& options, const Team& team, Journal& journal,
                         Roster::LoadBackend load)
    : journal_(journal),
      ranks_(static_cast<double>(team.size())),
      mixes_(options.devices.size() > 1),
      roster_(options, team, journal, std::move(load)) {}

void Coordinator::expect(Work work) {
    if (work.gpu_cores == 0) return;
    const double own = work.core_seconds / ranks_;
    const double on_gpu = own / work.gpu_cores;
    const double saved = own / roster_.cpu().speed(work) - on_gpu - preparation(work);
    if (saved <= gpu_start && roster_.allows(DeviceKind::cpu)) return;
    roster_.recruit(on_gpu > long_on_gpu ? Roster::Reach::all : Roster::Reach::first);
    roster_.prepare(work.roles);
}

double Coordinator::preparation(Work work) const {
    double seconds = 0;
    for (const Role role : work.roles.list()) {
        const bool sparse = role == Role::sparse_linear || role == Role::sparse_neighbours;
        if (!roster_.prepares({role})) seconds += sparse ? sparse_start : dense_start;
    }
    return seconds;
}

std::vector<Worker*> Coordinator::crew(Work work) {
    expect(work);
    Worker& cpu = roster_.cpu();
    const bool cpu_allowed = roster_.allows(DeviceKind::cpu);
    const double own = work.core_seconds / ranks_;
    const double least = gpu_stage + (mixes_ ? 0 : preparation(work));
    const bool trifle = work.gpu_cores == 0 || (cpu_allowed && own / cpu.speed(work) <= least);
    if (trifle && cpu_allowed && !mixes_) return {&cpu};
    std::vector<Worker*> workers = roster_.accelerators(trifle ? Roles() : work.roles);
    if (trifle || workers.empty()) return {&cpu};

    const auto fastest_first = [&] {
        std::ranges::stable_sort(workers, std::greater{},
                                 [&](const Worker* worker) { return worker->speed(work); });
    };
    fastest_first();
    if (!mixes_ && own / workers.front()->speed(work) <= long_on_gpu) workers.resize(1);
    const double speed = total_speed(workers, work);
    const double cpu_share = cpu.speed(work) / (cpu.speed(work) + speed);
    const bool cpu_joins =
        mixes_ || (cpu_share > least_cpu_share && cpu_share * own / speed > worthwhile);
    if (cpu_allowed && cpu_joins) workers.push_back(&cpu);
    if (cpu_allowed && !cpu_joins && cpu_share > 0.5) return {&cpu};
    fastest_first();
    return workers;
}

std::vector<Worker*> Coordinator::crew_for(const Tasks& tasks) {
    const Work all = tasks.work();
    Work work = all;
    if (tasks.one_thread_each)
        work.core_seconds *= std::max(1.0, ratio(thread_count(), tasks.size()));
    // With tasks enough for both, a GPU need not beat the CPU: it adds to it.
    if (tasks.one_thread_each && tasks.size() > 2 * thread_count() && work.gpu_cores > 0) {
        expect({.core_seconds = work.core_seconds,
                .gpu_cores = work.gpu_cores + roster_.cpu().speed(work),
                .roles = work.roles});
    }
    std::vector<Worker*> workers = crew(work);
    // One core may need longer for its first task than an accelerator for all.
    if (tasks.one_thread_each && tasks.size() > 0 && !workers.front()->is_cpu() &&
        tasks.core_seconds.front() > all.core_seconds / workers.front()->speed(all) / 2)
        std::erase(workers, &roster_.cpu());
    workers.resize(std::clamp<std::size_t>(tasks.size(), 1, workers.size()));
    return workers;
}

Coordinator::Supply Coordinator::speeds_for(const Tasks& tasks) {
    Supply supply;
    const Work work = tasks.work();
    for (const Worker* worker : crew_for(tasks)) {
        supply.speed += worker->speed(work);
        supply.accelerated_speed += worker->is_cpu() ? 0 : worker->speed(work);
    }
    return supply;
}

void Coordinator::record(std::string_view stage, Worker& worker, std::size_t tasks, double start) {
    journal_.record(stage, worker.name(), start);
    worker.tasks += tasks;
    worker.finished = journal_.now();
}

bool Coordinator::give_up_on(Worker& worker, const DeviceError& error) {
    if (worker.is_cpu()) return false;
    worker.usable = false;
    worker.reason = fmt::format("it failed: {}", error.what());
    roster_.recruit(roster_.allows(DeviceKind::cpu) ? Roster::Reach::first : Roster::Reach::all);
    const bool last = roster_.accelerators().empty();
    if (last && !roster_.allows(DeviceKind::cpu)) return false;
    journal_.warn(fmt::format("going on {}: {}", last ? "with the CPU" : "without " + worker.name(),
                              error.what()));
    return true;
}

bool Coordinator::run_each(std::span<Worker* const> workers,
                           const std::function<void(std::size_t)>& step) {
    std::vector<std::future<void>> runs;
    runs.reserve(workers.size());
    for (std::size_t i = 0; i < workers.size(); ++i)
        runs.push_back(std::async(i == 0 ? std::launch::deferred : std::launch::async, step, i));
    for (const std::future<void>& run : runs) run.wait();
    bool sound = true;
    for (std::size_t i = 0; i < workers.size(); ++i) {
        try {
            runs[i].get();
        } catch (const DeviceError& error) {
            if (!give_up_on(*workers[i], error)) throw;
            sound = false;
        }
    }
    return sound;
}

void Coordinator::run(const Tasks& tasks, const RunBatch& run_batch) {
    TaskQueue queue(tasks.core_seconds, {});
    std::mutex mutex;
    Supply supply = speeds_for(tasks);
    supply.take = [&](const TaskQueue::Request& request) {
        const std::scoped_lock lock(mutex);
        return queue.take(request);
    };
    run(tasks, supply, run_batch);
}

/// One crew's turn at a stage.
struct Coordinator::Shift {
    const Tasks& tasks;
    const Supply& supply;
    const RunBatch& run_batch;
    /// The batches of devices that have failed.
    std::vector<Batch>& lost;
    std::atomic<bool> ended = false;
};

/// After a failure, the fastest worker that is left `mends`: it redoes what was lost, and declines
/// nothing. If this one fails, its batch is left `in_hand`.
void Coordinator::take_batches(Shift& shift, Worker& worker, bool mends, Batch& in_hand) {
    const Tasks& tasks = shift.tasks;
    TaskQueue::Request request = request_of(worker, tasks, shift.supply);
    if (mends) request.largest_part = 1;
    while (!worker.is_prepared(std::chrono::milliseconds(1))) {
        if (shift.ended && !mends) return;
    }
    Device& device = worker.device();
    for (;;) {
        if (mends && !shift.lost.empty()) {
            in_hand = shift.lost.back();
            shift.lost.pop_back();
        } else if (!shift.ended) {
            in_hand = shift.supply.take(request);
        }
        if (in_hand.first == tasks.size()) shift.ended = true;
        if (in_hand.size() == 0) return;
        stop_if_asked();
        const double start = journal_.now();
        shift.run_batch(in_hand, device);
        const Batch done = std::exchange(in_hand, {});
        record(tasks.stage, worker, done.size(), start);
        if (done.size() == tasks.size()) continue;
        journal_.progress({.task = tasks.stage,
                           .done = static_cast<double>(done.last),
                           .unit = "tasks",
                           .share = ratio(done.last, tasks.size())});
    }
}

void Coordinator::run(const Tasks& tasks, const Supply& supply, const RunBatch& run_batch) {
    std::vector<Batch> lost;
    for (bool again = false;; again = true) {
        const std::vector<Worker*> workers = crew_for(tasks);
        std::vector<Batch> in_hand(workers.size());
        Shift shift{.tasks = tasks, .supply = supply, .run_batch = run_batch, .lost = lost};
        const bool sound = run_each(workers, [&](std::size_t i) {
            const auto take_part = [&] {
                take_batches(shift, *workers[i], again && i == 0, in_hand[i]);
            };
            try {
                if (workers[i]->is_cpu() && workers.size() > 1) {
                    run_on_threads(cores_left(workers.size() - 1), {}, take_part);
                } else {
                    take_part();
                }
            } catch (const DeviceError&) {
                throw;
            } catch (...) {
                shift.ended = true;
                throw;
            }
        });
        if (sound) return;
        std::ranges::copy_if(in_hand, std::back_inserter(lost), &Batch::size);
    }
}

void Coordinator::run_on_shards(
    std::string_view name, const Rows& rows, Work work,
    const std::function<void(Device&, const Rows&, std::size_t)>& step) {
    const std::size_t count = rows->shape().rows;
    const Tasks tasks = Tasks::even(name, divide_up(count, shard_rows), work);
    if (crew_for(tasks).size() > 1) static_cast<void>(rows->host());
    run(tasks, [&](Batch batch, Device& device) {
        const std::size_t first = batch.first * shard_rows;
        step(device, some_rows(rows, first, std::min(batch.last * shard_rows, count)), first);
    });
}

}  // namespace lexatlas
