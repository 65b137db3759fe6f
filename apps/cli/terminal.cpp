#include "apps/cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <utility>

namespace lexatlas::cli {

Terminal::Terminal(bool quiet) : quiet_(quiet), draws_(!quiet && isatty(STDERR_FILENO) != 0) {}

void Terminal::erase_bar() {
    if (std::exchange(bar_shown_, false)) fmt::print(stderr, "\x1B[K");
}

void Terminal::say(std::string_view line) {
    if (quiet_ && !line.starts_with("warning: ")) return;
    erase_bar();
    fmt::print(stderr, "{}\n", line);
}

void Terminal::show(const Progress& progress) {
    using namespace std::chrono_literals;
    if (!draws_) return;
    const Clock::time_point now = Clock::now();
    if (progress.share >= 1) {
        erase_bar();
        task_.clear();
        return;
    }
    if (progress.task != task_) {
        task_ = progress.task;
        task_start_ = last_drawn_ = now;
    }
    if (now - last_drawn_ < 200ms) return;
    last_drawn_ = now;
    const double seconds = std::chrono::duration<double>(now - task_start_).count();
    std::string line =
        fmt::format("{} {}, {}/s", fmt::group_digits(std::llround(progress.done)), progress.unit,
                    fmt::group_digits(std::llround(progress.done / seconds)));
    if (progress.share > 0) {
        constexpr int width = 20;
        const long left = std::lround(seconds * (1 - progress.share) / progress.share);
        line = fmt::format("[{:<{}}] {}, {}:{:02} left",
                           std::string(std::lround(width * progress.share), '='), width, line,
                           left / 60, left % 60);
    }
    // The cursor goes back to the start, so that whatever is printed next replaces the bar.
    fmt::print(stderr, "{} {}\x1B[K\r", progress.task, line);
    bar_shown_ = true;
}

}  // namespace lexatlas::cli
