#include "tests/support/workspace.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "core/error.hpp"
#include "core/host.hpp"
#include "core/strings.hpp"

namespace lexatlas::test {

namespace fs = std::filesystem;

std::vector<Json> Outcome::records() const {
    std::vector<Json> records;
    for (const std::string_view line : split(out, '\n')) {
        if (!line.empty()) records.push_back(Json::parse(line));
    }
    return records;
}

Workspace::Workspace() {
    std::string name = fs::temp_directory_path() / "lexatlas-test-XXXXXX";
    if (!mkdtemp(name.data())) throw_system_error(name, "make it");
    root_ = Path(name) / "work";
    fs::create_directory(root_);
    // Not its whole folder, whose svm-train would hide LIBSVM's.
    fs::create_symlink(program_folder() / "lexatlas", Path(name) / "lexatlas");
}

Workspace::~Workspace() {
    std::error_code ignored;
    fs::remove_all(root_.parent_path(), ignored);
}

Path Workspace::write(const Path& name, std::string_view content) {
    fs::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name, std::ios::binary) << content;
    return root_ / name;
}

std::string Workspace::read(const Path& name) const {
    return std::string(FileBytes(root_ / name).view());
}

std::vector<std::string> Workspace::files() const {
    std::vector<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(root_))
        names.push_back(entry.path().lexically_relative(root_));
    std::ranges::sort(names);
    return names;
}

Outcome Workspace::ok(const std::string& script) {
    // `set -e` and the ERR trap both overlook `a && b; c` and `! a; b`, so each command also looks
    // at the status before it. A substitution's status is lost, so failures are told by a file.
    const std::string strict = fmt::format(
        R"(check() {{ [ $1 = 0 ] || {{ echo "status $1" >> '{}'; exit $1; }}; }}
           set -ET; trap 'check $?' ERR DEBUG)",
        write("../failures", "").string());
    Outcome outcome = run(strict + '\n' + script);
    EXPECT_TRUE(outcome.status == 0 && read("../failures").empty())
        << script << "\nhas a command that failed\n"
        << read("../failures") << outcome.err;
    return outcome;
}

std::string Workspace::refused(const std::string& script) {
    const Outcome outcome = run(script);
    EXPECT_TRUE(outcome.status == 1 || outcome.status == 2)
        << script << "\nended with status " << outcome.status << '\n'
        << outcome.err;
    return outcome.err;
}

Outcome Workspace::run(const std::string& script) {
    write("../script",
          fmt::format(
              "BIN='{0}'\nPATH='{1}':$PATH\nexport LEXATLAS_CACHE='{1}'\nset -o pipefail\n{2}\n",
              program_folder().string(), root_.parent_path().string(), script));
    const std::string line =
        fmt::format("cd '{}' && bash ../script </dev/null >../out 2>../err", root_.string());
    const int status =
        std::system(line.c_str());  // NOLINT(*-command-processor, concurrency-mt-unsafe)
    return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            .out = read("../out"),
            .err = read("../err")};
}

std::optional<Path> corpora_folder() {
    const char* given = secure_getenv("LEXATLAS_CORPORA");
    const Path folder = fs::absolute(given ? given : "../shared/corpora");
    return fs::is_directory(folder) ? std::optional(folder) : std::nullopt;
}

double number_after(std::string_view text, std::string_view prefix) {
    const std::size_t at = text.find(prefix);
    if (at == std::string_view::npos) throw Error(fmt::format("no \"{}\" in: {}", prefix, text));
    return std::stod(std::string(text.substr(at + prefix.size(), 40)));
}

}  // namespace lexatlas::test
