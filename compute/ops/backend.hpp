#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "compute/ops/device.hpp"

namespace lexatlas {

/// A device that a driver offers, before it is started.
struct Hardware {
    /// The address of a driver that runs on the host's own cores.
    static constexpr std::string_view host = "host";

    std::string description;
    /// The same through every driver: its place on the PCI bus, as "0000:3b:00". Empty if unknown.
    std::string address;
    /// Its speed beside an H100's, roughly: in general, and on dense algebra in double precision.
    struct Strength {
        double single = 1;
        double doubles = single;
    } strength{};
    /// Why it cannot be started, and the cure. Empty if it can.
    std::string problem{};
};

/// Code of a vendor's that some of a device's roles need.
struct Library {
    std::string name{};
    std::string version{};  ///< If it is there.
    std::string problem{};  ///< If not: why, and the cure.
};

/// One kind of accelerator. It throws `DeviceError`, several threads may open at once, and
/// it outlives its devices.
class Backend {
public:
    virtual ~Backend() = default;

    /// Never empty: the error says why there is none.
    virtual std::vector<Hardware> find() = 0;
    /// Starts one of those found. `memory` is its budget in bytes, or 0 for most of what is free.
    virtual std::unique_ptr<Device> open(std::size_t number, std::size_t memory) = 0;

    /// Why its devices cannot take a role, and the cure if there is one. Empty if they can.
    virtual std::string declines(Role role) = 0;
    virtual std::vector<Library> libraries() { return {}; }
};

/// What a loadable module exports as `lexatlas_backend`. The caller owns the result.
using MakeBackend = Backend*();

}  // namespace lexatlas
