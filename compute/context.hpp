#pragma once

#include <algorithm>
#include <utility>

#include "compute/options.hpp"
#include "compute/schedule/checkpoint.hpp"
#include "compute/schedule/coordinator.hpp"
#include "compute/schedule/modules.hpp"
#include "core/host.hpp"
#include "core/journal.hpp"
#include "core/parallel.hpp"

namespace lexatlas {

/// All that one job needs besides its data. There are no globals.
struct Context {
    /// `load` stands in for the modules in tests.
    explicit Context(const ComputeOptions& options = {}, Journal::Listener listener = {},
                     std::shared_ptr<Team> ranks = std::make_shared<Team>(),
                     Roster::LoadBackend load = load_backend)
        : seed(options.seed),
          team_owner(std::move(ranks)),
          team(*team_owner),
          threads(options.threads > 0 ? options.threads
                                      : cores_for_one_of(team.seats().cores.count)),
          journal(std::move(listener)),
          checkpoint(options.checkpoint, team, journal),
          coordinator(options, team, journal, std::move(load)) {}

    std::uint64_t seed;
    std::shared_ptr<Team> team_owner;
    Team& team;
    ThreadLimit threads;
    Journal journal;
    Checkpoint checkpoint;
    Coordinator coordinator;
};

}  // namespace lexatlas
