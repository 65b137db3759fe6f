#pragma once

#include <utility>

#include "compute/coordinator.hpp"
#include "compute/options.hpp"
#include "core/host.hpp"
#include "core/journal.hpp"
#include "core/parallel.hpp"

namespace lexatlas {

/// All that a job needs besides its data. There are no globals.
struct Context {
    explicit Context(const ComputeOptions& options = {}, Journal::Listener listener = {},
                     Coordinator::OpenGpu open_gpu = {})
        : seed(options.seed),
          threads(options.threads > 0 ? options.threads : available_cores()),
          journal(std::move(listener)),
          coordinator(options, journal, std::move(open_gpu)) {}

    std::uint64_t seed;
    ThreadLimit threads;
    Journal journal;
    Coordinator coordinator;
};

}  // namespace lexatlas
