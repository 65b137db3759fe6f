// A forked process has none of its parent's threads, and any lock that they held stays held. So
// oneTBB's workers are ended before a fork, and each process starts its own when it needs them.

#include <pthread.h>
#include <tbb/global_control.h>

#include <mutex>

namespace lexatlas {
namespace {

struct WorkerPool {
    std::mutex forking;
    tbb::task_scheduler_handle handle{tbb::attach()};
};

/// Never freed, since a fork may come while the process ends.
WorkerPool& worker_pool() {
    static auto* const pool = new WorkerPool;
    return *pool;
}

/// While another thread is in a call, the workers stay, and the child does without them.
void end_workers() {
    worker_pool().forking.lock();
    tbb::finalize(worker_pool().handle, std::nothrow);
}

void allow_workers() {
    worker_pool().handle = tbb::task_scheduler_handle(tbb::attach());
    worker_pool().forking.unlock();
}

[[gnu::constructor]] void watch_for_forks() {
    worker_pool();
    pthread_atfork(end_workers, allow_workers, allow_workers);
}

}  // namespace
}  // namespace lexatlas
