#include "compute/schedule/gpu_seats.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include "core/collectives.hpp"
#include "core/names.hpp"

namespace lexatlas {
namespace {

/// Of the first kind that has any.
std::string gpu_addresses(const ComputeOptions& options, const Roster::LoadBackend& load) {
    std::string addresses;
    for (std::size_t k = 1; k < names_of(DeviceKind{}).size() && addresses.empty(); ++k) {
        const auto kind = static_cast<DeviceKind>(k);
        if (!options.devices.empty() && std::ranges::count(options.devices, kind) == 0) continue;
        try {
            for (const Hardware& gpu : load(kind)->find()) addresses += gpu.address + ' ';
        } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): the roster will say why.
        }
    }
    return addresses;
}

}  // namespace

void seat_at_gpus(Team& team, const ComputeOptions& options, const Roster::LoadBackend& load) {
    if (team.alone()) return;
    std::array<char, HOST_NAME_MAX + 1> host{};
    gethostname(host.data(), host.size() - 1);
    // The slices of one GPU have its PCI id, and differ only here.
    const char* visible = secure_getenv("CUDA_VISIBLE_DEVICES");
    const std::string view =
        pack(host, std::string(visible ? visible : ""),
             team.seats().host.count > 1 ? gpu_addresses(options, load) : std::string());
    const std::vector<std::string> views = gather_all(team, view);
    const auto alike_among_first = [&](std::size_t ranks) -> std::size_t {
        return std::ranges::count(std::span(views).first(ranks), view);
    };
    team.reseat_at_gpus(
        {.number = alike_among_first(team.rank()), .count = alike_among_first(team.size())});
}

}  // namespace lexatlas
