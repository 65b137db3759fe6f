#include "core/journal.hpp"

#include "core/escaping.hpp"

namespace lexatlas {

void Journal::note(std::string_view message) {
    const std::scoped_lock lock(mutex_);
    if (listener_) listener_(escaped_line(message));
}

void Journal::warn(std::string_view message) {
    const std::scoped_lock lock(mutex_);
    constexpr std::size_t most_kept = 1000;  // A server may warn for months.
    if (warnings_.size() < most_kept) warnings_.push_back(escaped_line(message));
    if (listener_) listener_("warning: " + escaped_line(message));
}

void Journal::progress(const Progress& progress) {
    const std::scoped_lock lock(mutex_);
    if (watcher_) watcher_(progress);
}

void Journal::record(std::string_view name, std::string_view device, double start) {
    const double seconds = now() - start;
    const std::scoped_lock lock(mutex_);
    for (StageRecord& stage : stages_) {
        if (stage.name == name && stage.device == device) {
            stage.seconds += seconds;
            return;
        }
    }
    stages_.push_back({.name = std::string(name),
                       .device = std::string(device),
                       .start = start,
                       .seconds = seconds});
}

}  // namespace lexatlas
