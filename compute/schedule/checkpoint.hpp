#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compute/schedule/work.hpp"
#include "core/file.hpp"
#include "core/journal.hpp"
#include "core/team.hpp"

namespace lexatlas {

/// What a job is, as hashes. Devices, threads and ranks are no part of it.
struct JobIdentity {
    std::uint64_t data = 0;
    std::uint64_t options = 0;
};

/// The finished steps of one job, one file each. A step's key is its place in the order of the job:
/// "2.0" is the first step within the third. Any rank may save; the leader reads for all.
class Checkpoint {
public:
    using Part = std::pair<Batch, std::string>;

    /// Checks that the folder can be written. Without one, nothing is ever kept.
    Checkpoint(Path folder, Team& team, Journal& journal);

    /// Refuses a folder that another job has used. Until this is called, nothing is kept.
    void claim(const JobIdentity& job);
    [[nodiscard]] const Path& folder() const { return folder_; }
    [[nodiscard]] bool keeps() const { return job_.has_value(); }

    /// Starts the next step, within those that are open, and returns its key.
    std::string open_step();
    void close_step() {
        places_.pop_back();
        ++places_.back();
    }

    std::optional<std::string> load(const std::string& key);
    /// The steps within it are then of no more use, and are removed.
    void save(const std::string& key, std::string_view bytes) const;

    /// The batches of a step of so many tasks. None overlaps another.
    std::vector<Part> load_parts(const std::string& key, std::size_t tasks);
    /// From any thread.
    void save_part(const std::string& key, Batch batch, std::string_view bytes) const;

private:
    [[nodiscard]] Path path_of(std::string_view name) const;
    [[nodiscard]] std::vector<std::string> names_after(const std::string& prefix) const;
    [[nodiscard]] std::optional<std::string> read(const std::string& name) const;
    void write(const std::string& name, std::string_view bytes) const;

    Path folder_;
    Team& team_;
    Journal& journal_;
    std::optional<JobIdentity> job_;
    /// Per open step, and for the job itself: how many steps have ended within it.
    std::vector<std::size_t> places_{0};
};

}  // namespace lexatlas
