#include "core/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>

#include "core/error.hpp"

namespace lexatlas {

ThreadLimit::ThreadLimit(std::size_t threads)
    : control_(std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism,
                                                     threads)) {}

std::size_t thread_count() {
    return std::min<std::size_t>(
        tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism),
        tbb::this_task_arena::max_concurrency());
}

void run_on_threads(std::size_t threads, const std::stop_token& stop,
                    const std::function<void()>& job) {
    const std::size_t count = threads == 0 ? thread_count() : std::min(threads, thread_count());
    tbb::task_arena(static_cast<int>(count)).execute([&] {
        tbb::task_group_context context;
        const std::stop_callback cancel(stop, [&] { context.cancel_group_execution(); });
        if (tbb::task_group(context).run_and_wait(job) == tbb::canceled) throw Error("stopped");
    });
}

void stop_if_asked() {
    if (tbb::is_current_task_group_canceling()) throw Error("stopped");
}

void parallel_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& body) {
    stop_if_asked();
    if (count == 1) {
        body(0, 1);
        return;
    }
    // Isolated: a thread that waits here must not pick up an outer task, which could reuse the
    // thread's scratch space or hold up an ordered stage.
    tbb::this_task_arena::isolate([&] {
        tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count),
                          [&](const auto& range) { body(range.begin(), range.end()); });
    });
    stop_if_asked();
}

void in_parallel(std::initializer_list<std::function<void()>> jobs) {
    parallel_for(jobs.size(), [&](std::size_t i) { jobs.begin()[i](); });
}

void work_together(std::initializer_list<std::function<void()>> jobs) {
    stop_if_asked();
    tbb::parallel_for(std::size_t{0}, jobs.size(), [&](std::size_t i) { jobs.begin()[i](); });
    stop_if_asked();
}

void make_in_order(std::size_t count, std::size_t ahead,
                   const std::function<void(std::size_t)>& make,
                   const std::function<void(std::size_t)>& take) {
    if (count == 1) {
        make(0);
        take(0);
        return;
    }
    using tbb::filter_mode;
    std::size_t next = 0;
    const auto number = [&](tbb::flow_control& flow) {
        if (next >= count) flow.stop();
        return next++;
    };
    const auto made = [&](std::size_t i) {
        make(i);
        return i;
    };
    tbb::this_task_arena::isolate([&] {
        tbb::parallel_pipeline(
            ahead, tbb::make_filter<void, std::size_t>(filter_mode::serial_in_order, number) &
                       tbb::make_filter<std::size_t, std::size_t>(filter_mode::parallel, made) &
                       tbb::make_filter<std::size_t, void>(filter_mode::serial_in_order, take));
    });
    stop_if_asked();
}

void parallel_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
    std::atomic<std::size_t> next{0};
    parallel_for(std::min(count, thread_count()), [&](std::size_t /*worker*/) {
        for (std::size_t i = next++; i < count; i = next++) {
            stop_if_asked();
            task(i);
        }
    });
}

}  // namespace lexatlas
