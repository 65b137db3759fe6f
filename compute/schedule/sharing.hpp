#pragma once

#include <algorithm>
#include <mutex>
#include <type_traits>
#include <vector>

#include "compute/context.hpp"
#include "core/collectives.hpp"

// The steps of a job that all ranks take together and that a checkpoint keeps. Every rank makes the
// same calls and gets the same results, so that all go on alike whatever their devices.

namespace lexatlas {

/// Runs the tasks that are not `finished`, from one queue on the leader, on every rank's devices.
void run_together(const Tasks& tasks, std::span<const Batch> finished,
                  const Coordinator::RunBatch& run_batch, Context& context);

/// The results of `run_batch(batch, device)`, for batches that cover the tasks in order.
template <class Run>
auto share(const Tasks& tasks, Context& context, const Run& run_batch) {
    using Result = std::invoke_result_t<Run, Batch, Device&>;
    using Results = std::vector<std::pair<Batch, Result>>;
    Checkpoint& checkpoint = context.checkpoint;
    const std::string key = checkpoint.open_step();
    checkpoint.close_step();

    Results all;
    std::vector<Batch> finished;
    if (checkpoint.keeps()) {
        for (auto& [batch, bytes] : checkpoint.load_parts(key, tasks.size()))
            all.emplace_back(finished.emplace_back(batch), unpack<Result>(std::move(bytes)));
    }
    Results own;
    std::mutex mutex;
    const auto run_and_keep = [&](Batch batch, Device& device) {
        Result result = run_batch(batch, device);
        if (checkpoint.keeps()) checkpoint.save_part(key, batch, pack(result));
        const std::scoped_lock lock(mutex);
        own.emplace_back(batch, std::move(result));
    };
    run_together(tasks, finished, run_and_keep, context);
    for (Results& theirs : gather_all(context.team, std::move(own)))
        std::ranges::move(theirs, std::back_inserter(all));

    std::ranges::sort(all, {}, [](const auto& entry) { return entry.first.first; });
    std::vector<Result> results;
    results.reserve(all.size());
    for (auto& [batch, result] : all) results.push_back(std::move(result));
    return results;
}

/// What `step` returns, or what it returned in an earlier run.
template <class Step>
auto keep(Context& context, const Step& step) {
    using Result = std::invoke_result_t<Step>;
    Checkpoint& checkpoint = context.checkpoint;
    const std::string key = checkpoint.open_step();
    std::optional<std::string> bytes = checkpoint.keeps() ? checkpoint.load(key) : std::nullopt;
    auto result = bytes ? unpack<Result>(std::move(*bytes)) : step();
    if (!bytes && checkpoint.keeps() && context.team.leads()) checkpoint.save(key, pack(result));
    checkpoint.close_step();
    return result;
}

/// The lists one after another.
template <class T>
std::vector<T> joined(std::vector<std::vector<T>> lists) {
    std::vector<T> all = lists.empty() ? std::vector<T>() : std::move(lists.front());
    for (std::size_t i = 1; i < lists.size(); ++i)
        std::ranges::move(lists[i], std::back_inserter(all));
    return all;
}

}  // namespace lexatlas
