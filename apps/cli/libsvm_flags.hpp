#pragma once

#include <deque>

#include "apps/cli/job.hpp"
#include "pipeline/libsvm_problem.hpp"

namespace lexatlas::cli {

/// The arguments of a LIBSVM program: single-dash flags, then file names. Our own options, with two
/// dashes, may stand anywhere among them.
class LibsvmArguments {
public:
    LibsvmArguments(Arguments arguments, std::string usage);

    Job& job() { return job_; }

    /// The next flag, or nothing once the file names start.
    std::string next_flag();
    [[nodiscard]] const std::deque<std::string>& rest() const { return rest_; }
    Value value_of(const std::string& flag);
    [[noreturn]] void refuse(const std::string& flag) const;
    std::vector<Path> files(std::size_t least, std::size_t most);

private:
    std::string usage_;
    CommandLine command_line_;
    Job job_;
    std::deque<std::string> rest_;
};

struct TrainFlags {
    static const char* const help;

    LibsvmSettings settings{};
    std::size_t folds = 0;
    bool quiet = false;

    /// Takes one of svm-train's flags, with its value, or refuses it.
    void take(const std::string& flag, LibsvmArguments& arguments);
};

/// Reads a training file, and starts the GPU meanwhile if so many fits are worth it.
LibsvmProblem read_problem(const Path& path, const LibsvmSettings& settings, std::size_t fits,
                           Context& context);

}  // namespace lexatlas::cli
