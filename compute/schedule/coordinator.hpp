#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "compute/schedule/roster.hpp"
#include "compute/schedule/task_queue.hpp"
#include "core/error.hpp"

namespace lexatlas {

/// Decides which of this process's devices run each stage of a job, hides their start behind other
/// work, and moves the work of one that fails. compute/schedule/sharing.hpp extends that to all
/// ranks.
class Coordinator {
public:
    /// Runs some tasks. It may be called on several threads, and again for a batch that failed.
    using RunBatch = std::function<void(Batch, Device&)>;

    /// Where the batches of a stage come from.
    struct Supply {
        std::function<Batch(const TaskQueue::Request&)> take;
        /// In cores: the speed of all workers that draw on it, and of the accelerators among them.
        double speed = 0;
        double accelerated_speed = 0;
        /// Whether batches should stay short, since an unfinished one may be lost.
        bool brief = false;
    };

    Coordinator(const ComputeOptions& options, const Team& team, Journal& journal,
                Roster::LoadBackend load);

    /// Says that `work` is on its way. What accelerators it is worth are started in the background,
    /// with the libraries of its roles.
    void expect(Work work);

    /// The workers that together finish `work` soonest, fastest first.
    std::vector<Worker*> crew(Work work);
    Worker& choose(Work work) { return *crew(work).front(); }
    Device& cpu() { return roster_.cpu().device(); }
    Roster& roster() { return roster_; }
    /// Several kinds of device were named, so all of them take part in whatever can be shared.
    [[nodiscard]] bool mixes_kinds() const { return mixes_; }

    /// Runs `step(device)` as the stage `name`, on another device if one fails.
    template <class Step>
    auto run(std::string_view name, Work work, const Step& step) {
        for (;;) {
            Worker& worker = choose(work);
            try {
                Device& device = worker.prepared_device();
                const double start = journal_.now();
                auto result = step(device);
                record(name, worker, 1, start);
                return result;
            } catch (const DeviceError& error) {
                if (!give_up_on(worker, error)) throw;
            }
        }
    }

    /// Runs all tasks on this process's devices.
    void run(const Tasks& tasks, const RunBatch& run_batch);
    /// Runs those that it gets from `supply`.
    void run(const Tasks& tasks, const Supply& supply, const RunBatch& run_batch);
    /// Runs `step(device, shard, number of its first row)` on shards that together are `rows`.
    void run_on_shards(std::string_view name, const Rows& rows, Work work,
                       const std::function<void(Device&, const Rows&, std::size_t)>& step);
    /// Calls `step(i)` for each worker of a crew, side by side. False if a device failed, and a new
    /// crew must go on.
    bool run_each(std::span<Worker* const> workers, const std::function<void(std::size_t)>& step);

    /// The speeds of this process's crew for the tasks, with nothing to take yet.
    Supply speeds_for(const Tasks& tasks);

    /// Notes that a worker has done some tasks of a stage, from `start` until now.
    void record(std::string_view stage, Worker& worker, std::size_t tasks, double start);
    /// Stops using a device that has failed. False if there is no other to turn to.
    bool give_up_on(Worker& worker, const DeviceError& error);

private:
    struct Shift;

    [[nodiscard]] double preparation(Work work) const;
    std::vector<Worker*> crew_for(const Tasks& tasks);
    void take_batches(Shift& shift, Worker& worker, bool mends, Batch& in_hand);

    Journal& journal_;
    double ranks_;
    bool mixes_;
    Roster roster_;
};

}  // namespace lexatlas
