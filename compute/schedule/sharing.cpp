#include "compute/schedule/sharing.hpp"

namespace lexatlas {

void run_together(const Tasks& tasks, std::span<const Batch> finished,
                  const Coordinator::RunBatch& run_batch, Context& context) {
    Team& team = context.team;
    // It serves until the next queue replaces it, when all ranks have long stopped asking.
    team.answer_with([queue = std::make_shared<TaskQueue>(tasks.core_seconds, finished),
                      mutex = std::make_shared<std::mutex>()](std::string request) {
        const std::scoped_lock lock(*mutex);
        return pack(queue->take(unpack<TaskQueue::Request>(std::move(request))));
    });
    Coordinator::Supply supply = context.coordinator.speeds_for(tasks);
    supply.speed = sum_all(team, supply.speed);
    supply.accelerated_speed = sum_all(team, supply.accelerated_speed);
    supply.brief = context.checkpoint.keeps();
    supply.take = [&](const TaskQueue::Request& request) {
        return unpack<Batch>(team.ask(pack(request)));
    };
    context.coordinator.run(tasks, supply, run_batch);
}

}  // namespace lexatlas
