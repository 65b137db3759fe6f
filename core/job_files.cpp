#include "core/job_files.hpp"

#include "core/error.hpp"
#include "core/strings.hpp"

namespace lexatlas {
namespace {

void keep_apart(const Path& input, const OutputFile& output) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(output.path(), ignored) &&
        std::filesystem::equivalent(output.path(), input == "-" ? "/dev/stdin" : input, ignored))
        throw UsageError(output.path().string() + ": is also an input; write to another file");
}

}  // namespace

void JobFiles::reads(const Path& path) {
    if (path.empty()) return;
    for (const OutputFile& output : outputs_) keep_apart(path, output);
    inputs_.push_back(path);
}

OutputFile& JobFiles::writes(const Path& path) {
    OutputFile& file = writes_table(path);
    for (const std::string_view extension :
         split(".xlsx .xls .ods .parquet .arrow .feather .docx .pdf", ' ')) {
        if (file.has_extension(extension)) {
            throw UsageError(path.string() + ": this output is not written as " +
                             std::string(extension) + "; --help says how it is");
        }
    }
    return file;
}

OutputFile& JobFiles::writes_table(const Path& path) {
    OutputFile& added = outputs_.emplace_back(path);
    for (const Path& input : inputs_) keep_apart(input, added);
    for (const OutputFile& output : outputs_) {
        if (&output != &added && !added.is_in_place() && output.target() == added.target())
            throw UsageError(path.string() + ": would hold two outputs; give each its own file");
    }
    return added;
}

std::vector<Path> JobFiles::paths() const {
    std::vector<Path> paths = inputs_;
    for (const OutputFile& output : outputs_) paths.push_back(output.path());
    return paths;
}

}  // namespace lexatlas
