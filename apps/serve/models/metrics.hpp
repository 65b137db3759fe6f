#pragma once

#include <array>
#include <span>

#include "apps/serve/http/server.hpp"

namespace lexatlas::serve {

/// What one model's queue has done since the start.
struct Tallies {
    /// The histogram's upper bounds, in seconds.
    static constexpr std::array bounds{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                       0.1,    0.25,  0.5,    1.0,   2.5,  10.0};

    std::string model{};
    std::uint64_t requests = 0;
    std::uint64_t documents = 0;
    std::uint64_t batches = 0;
    std::uint64_t waiting = 0;
    std::uint64_t reloads = 0;
    std::uint64_t failed_reloads = 0;
    double seconds = 0;
    std::array<std::uint64_t, bounds.size()> within_bound{};

    void add_request(std::size_t size, double duration);
};

/// In Prometheus' text format.
std::string metrics_text(const Traffic& traffic, std::span<const Tallies> models);

}  // namespace lexatlas::serve
