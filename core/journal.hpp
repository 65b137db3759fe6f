#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace lexatlas {

struct StageRecord {
    std::string name;
    std::string device;
    double start;  ///< Seconds since the journal was made.
    double seconds;

    void serialize(auto& archive) { archive(name, device, start, seconds); }
};

/// How far a long task has come.
struct Progress {
    std::string_view task;
    double done;
    std::string_view unit;
    double share;  ///< Of the whole task; 0 where that is unknown.
};

/// What a job has to say besides its result: messages as they arise, and the facts for its report.
class Journal {
public:
    using Listener = std::function<void(std::string_view line)>;

    explicit Journal(Listener listener = {}) : listener_(std::move(listener)) {}

    void note(std::string_view message);
    void warn(std::string_view message);

    /// The watcher is called often, and never at the same time as the listener.
    void watch(std::function<void(const Progress&)> watcher) { watcher_ = std::move(watcher); }
    void progress(const Progress& progress);

    [[nodiscard]] double now() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }
    /// Records a stage that began at `start` and ends now. A stage that runs batch by batch is
    /// recorded once, with the sum of its times.
    void record(std::string_view name, std::string_view device, double start);
    void record_objective(double objective) { objectives_.push_back(objective); }

    [[nodiscard]] const std::vector<StageRecord>& stages() const { return stages_; }
    [[nodiscard]] const std::vector<double>& objectives() const { return objectives_; }
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    Listener listener_;
    std::function<void(const Progress&)> watcher_;
    std::mutex mutex_;
    std::vector<StageRecord> stages_;
    std::vector<double> objectives_;
    std::vector<std::string> warnings_;
};

}  // namespace lexatlas
