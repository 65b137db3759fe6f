#pragma once

#include <chrono>
#include <string>

#include "core/error.hpp"
#include "core/journal.hpp"

namespace lexatlas::cli {

/// A wrong call that is answered with several lines of usage. Any other message is kept to one.
class UsageLines : public UsageError {
public:
    using UsageError::UsageError;
};

/// Standard error: messages, and below them a progress bar if it is a terminal.
class Terminal {
public:
    explicit Terminal(bool quiet);

    void say(std::string_view line);
    void show(const Progress& progress);

private:
    using Clock = std::chrono::steady_clock;

    void erase_bar();

    bool quiet_;
    bool draws_;
    bool bar_shown_ = false;
    std::string task_;
    Clock::time_point task_start_;
    Clock::time_point last_drawn_;
};

}  // namespace lexatlas::cli
