#include "apps/label/follower.hpp"

#include "core/parallel.hpp"

namespace lexatlas::label {

Follower::Follower(Job job)
    : job_(std::move(job)), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Follower::follow(Sheet sheet) {
    const std::scoped_lock lock(mutex_);
    waiting_ = std::move(sheet);
    status_.busy = true;
    arrived_.notify_one();
}

Follower::Status Follower::status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
}

void Follower::stop() {
    thread_.request_stop();
    thread_.join();
}

void Follower::run(const std::stop_token& stop) {
    const Overtaken overtaken = [&] {
        const std::scoped_lock lock(mutex_);
        return waiting_.has_value() || stop.stop_requested();
    };
    std::unique_lock lock(mutex_);
    while (arrived_.wait(lock, stop, [&] { return waiting_.has_value(); }) &&
           !stop.stop_requested()) {
        const std::optional<Sheet> sheet = std::exchange(waiting_, std::nullopt);
        lock.unlock();
        std::string failure;
        try {
            run_on_threads(0, stop, [&] { job_(sheet.value(), overtaken); });
        } catch (const std::exception& error) {
            failure = error.what();
        }
        lock.lock();
        status_ = {.busy = waiting_.has_value(), .failure = std::move(failure)};
    }
}

}  // namespace lexatlas::label
