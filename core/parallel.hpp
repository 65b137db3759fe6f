#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>

namespace lexatlas {

/// Caps the threads that all parallel work uses, for as long as it lives.
class ThreadLimit {
public:
    explicit ThreadLimit(std::size_t threads);

private:
    std::shared_ptr<void> control_;
};

std::size_t thread_count();

/// Runs `job` with so many threads, or all for 0. Once a stop is requested, the job throws from its
/// next parallel loop or `stop_if_asked`.
void run_on_threads(std::size_t threads, const std::stop_token& stop,
                    const std::function<void()>& job);
/// For long serial loops, and after any of oneTBB's algorithms, which a stop leaves unfinished.
void stop_if_asked();

/// Calls `body(first, last)` on ranges that together cover [0, count), on all threads. How the
/// ranges fall depends on timing, so no result may depend on it.
void parallel_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& body);

template <class Body>
void parallel_for(std::size_t count, const Body& body) {
    parallel_ranges(count, [&](std::size_t first, std::size_t last) {
        for (std::size_t i = first; i < last; ++i) body(i);
    });
}

/// Runs unlike jobs side by side.
void in_parallel(std::initializer_list<std::function<void()>> jobs);
/// The same, but a thread whose job is done helps with the loops of the others. It would take any
/// task, so this is not for use within a parallel loop or a stage of reading.
void work_together(std::initializer_list<std::function<void()>> jobs);

/// Calls `make(i)` on all threads, and meanwhile `take(i)` in order, for each i below `count`. No
/// more than `ahead` are begun and not yet taken.
void make_in_order(std::size_t count, std::size_t ahead,
                   const std::function<void(std::size_t)>& make,
                   const std::function<void(std::size_t)>& take);

/// For few, long and unequal tasks: threads take them one at a time, in order.
void parallel_tasks(std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace lexatlas
