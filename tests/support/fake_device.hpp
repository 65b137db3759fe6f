#pragma once

#include <chrono>
#include <future>
#include <optional>
#include <vector>

#include "compute/context.hpp"

namespace lexatlas {

/// How a fake GPU behaves.
struct Fake {
    /// It breaks for good at this call, counted from 1 over its roles and its codebooks'
    /// operations.
    std::size_t failing_call = SIZE_MAX;
    /// It then ends the job, as a kill would, and does not just fail.
    bool fatal = false;
    std::size_t memory = 0;
    std::chrono::milliseconds delay{};  ///< Of each call.
    Hardware hardware{.description = "a fake", .address = {}};
    std::shared_future<void> start{};  ///< It starts only after this.
    std::optional<Role> declined{};    ///< The first fake of a kind speaks for all.
    std::function<void(Role)> prepare{};
};

/// Offers these fakes as the devices of each kind. The CPU does their work.
Roster::LoadBackend fakes(std::vector<Fake> cuda, std::vector<Fake> opencl = {});

inline Context context_with(const ComputeOptions& options, std::vector<Fake> cuda,
                            std::vector<Fake> opencl = {}) {
    return Context(options, {}, std::make_shared<Team>(),
                   fakes(std::move(cuda), std::move(opencl)));
}

}  // namespace lexatlas
