#pragma once

#include <chrono>
#include <future>
#include <mutex>

#include "lexatlas/settings.hpp"

namespace lexatlas {

/// What a Python thread does while a job runs on another.
class Watch {
public:
    /// Makes the job's stop, messages and progress its own.
    explicit Watch(RunSettings& run);

    /// Returns when the job has ended. If Python raises meanwhile, it stops the job and throws.
    void wait(const std::function<std::future_status(std::chrono::milliseconds)>& wait_for);

    std::vector<std::string> messages() && { return std::move(messages_); }

private:
    TaskProgress latest();

    std::stop_source stop_;
    std::vector<std::string> messages_;
    std::mutex mutex_;
    TaskProgress progress_;
};

}  // namespace lexatlas
