#include "apps/cli/job.hpp"

#include "apps/cli/terminal.hpp"
#include "pipeline/report.hpp"

namespace lexatlas::cli {

Job::Job(CommandLine& command_line) : command_line_(command_line) {
    command_line.section("Running");
    command_line.option("device", "LIST", "auto (the default), cpu, cuda, or cpu,cuda",
                        [this](const Value& value) {
                            options_.devices.clear();
                            if (value.text == "auto") return;
                            for (const Value& item : value.list()) {
                                if (item.text == "opencl")
                                    throw Error(
                                        "--device opencl: this build has no OpenCL back end; use "
                                        "auto, cpu or cuda");
                                options_.devices.push_back(item.choice<DeviceKind>());
                            }
                        });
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

Context& Job::start(std::span<const Path> files) {
    if (!report_path_.empty()) report_.emplace(report_path_, files);
    const auto terminal = std::make_shared<Terminal>(quiet_);
    // Never freed: the process ends next, and need not wait for a GPU that it did not use.
    context_ = new Context(options_, [terminal](std::string_view line) { terminal->say(line); });
    context_->journal.watch([terminal](const Progress& progress) { terminal->show(progress); });
    return *context_;
}

void Job::write(const std::function<void()>& write) {
    const double start = context_->journal.now();
    write();
    context_->journal.record("write", "cpu", start);
}

void Job::finish(Json::Object in_force) {
    if (!report_) return;
    in_force.emplace_back("threads", thread_count());
    in_force.emplace_back("seed", options_.seed);
    in_force.emplace_back("given", command_line_.given());
    report_->write(job_report(*context_, std::move(in_force)).pretty());
    report_->commit();
}

}  // namespace lexatlas::cli
