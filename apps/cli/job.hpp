#pragma once

#include <optional>

#include "apps/cli/command_line.hpp"
#include "compute/context.hpp"
#include "core/output_file.hpp"

namespace lexatlas::cli {

/// What all verbs that compute have in common: the devices, the messages and the report.
class Job {
public:
    /// Adds its options to the command line.
    explicit Job(CommandLine& command_line);

    /// Once the command line is parsed. The report may overwrite none of `files`.
    Context& start(std::span<const Path> files);
    /// Runs `write` as the stage of that name.
    void write(const std::function<void()>& write);
    /// Writes the report. `in_force` adds settings that were chosen and not given.
    void finish(Json::Object in_force = {});

    [[nodiscard]] const ComputeOptions& options() const { return options_; }
    [[nodiscard]] bool quiet() const { return quiet_; }
    void be_quiet() { quiet_ = true; }

private:
    const CommandLine& command_line_;
    ComputeOptions options_;
    bool quiet_ = false;
    Path report_path_;
    std::optional<OutputFile> report_;
    Context* context_ = nullptr;
};

}  // namespace lexatlas::cli
