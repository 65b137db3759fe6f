#pragma once

#include <condition_variable>
#include <thread>

#include "apps/label/sheet.hpp"

namespace lexatlas::label {

/// A thread that does a job for the latest sheet, and passes over any that came while it was busy.
class Follower {
public:
    /// Says whether a later sheet is waiting.
    using Overtaken = std::function<bool()>;
    using Job = std::function<void(const Sheet&, const Overtaken&)>;

    struct Status {
        bool busy = false;
        std::string failure{};  ///< Of the last job.
    };

    explicit Follower(Job job);

    void follow(Sheet sheet);
    [[nodiscard]] Status status() const;
    /// Cuts short the job that is running, and takes no more.
    void stop();

private:
    void run(const std::stop_token& stop);

    Job job_;
    mutable std::mutex mutex_;
    std::condition_variable_any arrived_;
    std::optional<Sheet> waiting_;
    Status status_;
    std::jthread thread_;
};

}  // namespace lexatlas::label
