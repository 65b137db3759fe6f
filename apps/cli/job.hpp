#pragma once

#include "apps/cli/command_line.hpp"
#include "compute/context.hpp"
#include "core/job_files.hpp"
#include "corpora/options.hpp"
#include "features/options.hpp"

namespace lexatlas::cli {

/// What all verbs that compute have in common: the files, the devices, the messages and the report.
class Job {
public:
    /// Adds its options to the command line.
    explicit Job(CommandLine& command_line);
    /// For a verb that ranks can share, and a checkpoint can keep.
    Job(CommandLine& command_line, std::shared_ptr<Team> team);

    /// Once the command line is parsed, and all other files have been named.
    Context& start();
    /// Names the files of `input` and `features` too. None of the job's other files is then taken
    /// for a document.
    Context& start(Input& input, const FeatureOptions& features = {});
    /// Runs `write` as the stage of that name, on the leader only.
    void write(const std::function<void()>& write);
    /// Writes the report. `in_force` adds settings that were chosen and not given.
    void finish(Json::Object in_force = {});

    JobFiles& files() { return files_; }
    [[nodiscard]] const ComputeOptions& options() const { return options_; }
    [[nodiscard]] bool quiet() const { return quiet_ || !team_->leads(); }
    void be_quiet() { quiet_ = true; }

private:
    const CommandLine& command_line_;
    std::shared_ptr<Team> team_ = std::make_shared<Team>();
    ComputeOptions options_;
    bool quiet_ = false;
    bool may_share_ = false;
    Path report_path_;
    JobFiles files_;
    OutputFile* report_ = nullptr;
    Context* context_ = nullptr;
};

}  // namespace lexatlas::cli
