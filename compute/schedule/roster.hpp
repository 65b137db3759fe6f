#pragma once

#include <deque>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "compute/ops/backend.hpp"
#include "compute/options.hpp"
#include "compute/schedule/work.hpp"
#include "core/journal.hpp"
#include "core/team.hpp"

namespace lexatlas {

/// A device as the coordinator sees it.
struct Worker {
    DeviceKind kind = DeviceKind::cpu;
    std::size_t number = 0;  ///< Among those of its kind.
    Hardware hardware{};
    /// Why it is used or left out, for people.
    std::string reason{};
    bool usable = true;
    std::shared_future<std::shared_ptr<Device>> starting{};
    std::set<Role> roles{};                ///< Those that it has been asked to prepare,
    std::shared_future<void> preparing{};  ///< which it does after its start.
    std::size_t tasks = 0;
    double finished = 0;  ///< When its last batch ended.

    /// Such as "cuda", and "cuda:1" for the second.
    [[nodiscard]] std::string name() const;
    [[nodiscard]] bool is_cpu() const { return kind == DeviceKind::cpu; }
    /// In cores.
    [[nodiscard]] double speed(Work work) const;
    /// Whether its start has ended, within `patience`.
    [[nodiscard]] bool is_ready(std::chrono::milliseconds patience = {}) const {
        return starting.valid() && starting.wait_for(patience) == std::future_status::ready;
    }
    /// The same for the roles that it prepares.
    [[nodiscard]] bool is_prepared(std::chrono::milliseconds patience) const {
        return is_ready(patience) &&
               (!preparing.valid() || preparing.wait_for(patience) == std::future_status::ready);
    }
    /// Waits for its start, which may end in a `DeviceError`.
    [[nodiscard]] Device& device() const { return *starting.get(); }
    /// Waits for its roles too.
    [[nodiscard]] Device& prepared_device() const {
        if (preparing.valid()) preparing.wait();
        return device();
    }
};

/// The devices of one process: finds those that it may use, and starts them in the background.
class Roster {
public:
    using LoadBackend = std::function<std::unique_ptr<Backend>(DeviceKind)>;
    /// How many accelerators are wanted. Each kind that was asked for by name gives at least one.
    enum class Reach : std::uint8_t { none, first, all };

    Roster(const ComputeOptions& options, const Team& team, Journal& journal, LoadBackend load);

    /// Returns at once.
    void recruit(Reach reach);
    /// Has those that were recruited get ready for some roles, and returns at once.
    void prepare(Roles roles);
    /// Whether that has been asked.
    [[nodiscard]] bool prepares(Roles roles) const;
    [[nodiscard]] bool is_starting() const;

    [[nodiscard]] Worker& cpu() { return cpu_; }
    [[nodiscard]] bool allows(DeviceKind kind) const;
    /// The usable ones that are starting or started, and take the roles. It waits for the search,
    /// but for no start, and throws if a kind that was named is missing.
    std::vector<Worker*> accelerators(Roles roles = {});

    /// All that have been found, usable or not, with the CPU first.
    std::vector<const Worker*> workers();
    /// Why each kind that was sought in vain is missing. It is complete after `workers`.
    [[nodiscard]] const std::map<DeviceKind, std::string>& missing() const { return missing_; }
    /// What a kind needs for its roles, whether it is there or not. Call `workers` first.
    std::vector<Library> libraries(DeviceKind kind);

private:
    void search_further();
    void search(Reach reach);
    void find(DeviceKind kind);
    void assign(std::span<Worker* const> found) const;
    void start(Worker& worker);
    void offer(Worker& worker, Role role);
    bool takes(const Worker& worker, Role role);

    ComputeOptions options_;
    Team::Seats seats_;
    Journal& journal_;
    LoadBackend load_;
    Worker cpu_;
    Reach reach_ = Reach::none;
    std::set<Role> wanted_;
    bool told_ = false;
    std::set<std::pair<DeviceKind, Role>> told_declined_;
    // The search owns these while it runs.
    std::map<DeviceKind, std::unique_ptr<Backend>> backends_;
    std::map<DeviceKind, std::string> missing_;
    std::map<std::pair<DeviceKind, Role>, std::string> declined_;
    std::deque<Worker> found_;
    std::shared_future<void> search_;
};

}  // namespace lexatlas
