#include "apps/cli/job.hpp"

#include <algorithm>

#include "apps/cli/terminal.hpp"
#include "compute/schedule/device_list.hpp"
#include "compute/schedule/gpu_seats.hpp"
#include "pipeline/report.hpp"

namespace lexatlas::cli {

Job::Job(CommandLine& command_line) : command_line_(command_line) {
    command_line.section("Running");
    command_line.option(
        "device", "LIST", "auto (the default), or any of cpu, cuda and opencl",
        [this](const Value& value) { options_.devices = parse_devices(value.text, value.option); });
    command_line.option("threads", "N", "default: all cores that are free to use",
                        [this](const Value& value) { options_.threads = value.count(1); });
    command_line.option("memory", "SIZE",
                        "working memory per device, such as 8G; default: most of what is free",
                        [this](const Value& value) { options_.memory = value.bytes(); });
    command_line.option("seed", "N", "default: 1",
                        [this](const Value& value) { options_.seed = value.count(0, INT64_MAX); });
    command_line.flag("quiet", "print only results, warnings and errors", quiet_);
    command_line.option("report", "FILE", "write each stage's device and time as JSON",
                        [this](const Value& value) { report_path_ = value.text; });
}

Job::Job(CommandLine& command_line, std::shared_ptr<Team> team) : Job(command_line) {
    team_ = std::move(team);
    may_share_ = true;
    command_line.option("checkpoint", "FOLDER", "keep finished work there, and carry on from it",
                        [this](const Value& value) { options_.checkpoint = value.text; });
}

Context& Job::start(Input& input, const FeatureOptions& features) {
    files_.reads(input.labels_file);
    for (const Path& path : features.meaning.vectors.paths) files_.reads(path);
    for (const std::string& list : features.stop_words) {
        if (list != "auto" && list != "none") files_.reads(list);
    }
    std::ranges::copy(files_.paths(), std::back_inserter(input.excluded));
    for (const Path& path : {report_path_, Path(options_.checkpoint)}) {
        if (!path.empty()) input.excluded.push_back(path);
    }
    for (const Path& path : input.paths) files_.reads(path);
    return start();
}

Context& Job::start() {
    if (team_->leads()) report_ = files_.may_write(report_path_);
    const auto terminal = std::make_shared<Terminal>(quiet());
    seat_at_gpus(*team_, options_, load_backend);
    // Never freed: the process ends next, and need not wait for a GPU that it did not use.
    context_ = new Context(
        options_,
        [terminal, speaks = team_->leads()](std::string_view line) {
            if (speaks) terminal->say(line);
        },
        team_);
    context_->journal.watch([terminal](const Progress& progress) { terminal->show(progress); });
    if (may_share_) warn_of_lone_tasks(context_->journal);
    return *context_;
}

void Job::write(const std::function<void()>& write) {
    gather_warnings(*context_);
    if (!team_->leads()) return;
    const double start = context_->journal.now();
    write();
    context_->journal.record("write", "cpu", start);
}

void Job::finish(Json::Object in_force) {
    if (report_path_.empty()) return;
    in_force.emplace_back("threads", thread_count());
    in_force.emplace_back("seed", options_.seed);
    in_force.emplace_back("given", command_line_.given());
    const Json report = job_report(*context_, std::move(in_force));
    if (!report_) return;
    report_->write(report.pretty());
    report_->commit();
}

}  // namespace lexatlas::cli
