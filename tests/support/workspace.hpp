#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/file.hpp"
#include "core/json.hpp"

namespace lexatlas::test {

struct Outcome {
    int status;
    std::string out;
    std::string err;

    /// Standard output as JSON Lines.
    [[nodiscard]] std::vector<Json> records() const;
};

/// A temporary folder in which to run commands.
class Workspace {
public:
    Workspace();
    Workspace(const Workspace&) = delete;
    Workspace(Workspace&&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    Workspace& operator=(Workspace&&) = delete;
    ~Workspace();

    Path operator/(const Path& name) const { return root_ / name; }
    Path write(const Path& name, std::string_view content);
    [[nodiscard]] std::string read(const Path& name) const;
    [[nodiscard]] Json json(const Path& name) const { return Json::parse(read(name)); }
    [[nodiscard]] std::vector<std::string> files() const;

    /// Runs a shell script here. `lexatlas` is the program under test, and $BIN its folder. The
    /// test fails at any command that does, even in a pipe, a list, a condition or a substitution.
    Outcome ok(const std::string& script);
    /// The messages of a script that must end as a refusal does, with status 1 or 2.
    std::string refused(const std::string& script);
    /// Judges nothing, so the caller must look at the status.
    Outcome run(const std::string& script);

private:
    Path root_;
};

/// The folder of reference corpora (LEXATLAS_CORPORA, or ../shared/corpora), if it is there.
std::optional<Path> corpora_folder();

/// The number that follows `prefix` in `text`.
double number_after(std::string_view text, std::string_view prefix);

}  // namespace lexatlas::test
