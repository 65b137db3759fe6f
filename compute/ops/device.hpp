#pragma once

#include <cstddef>
#include <string>

#include "compute/ops/feature_ops.hpp"
#include "compute/ops/kernel_ops.hpp"
#include "compute/ops/linear_ops.hpp"
#include "compute/ops/map_ops.hpp"
#include "compute/ops/role.hpp"
#include "core/error.hpp"

namespace lexatlas {

class DenseOps;
class EncoderOps;
class NeighbourOps;

/// The one seam between algorithms and hardware: a few coarse operations per role. A device serves
/// one thread at a time, throws `DeviceError` when it fails, and outlives all that it makes.
class Device {
public:
    virtual ~Device() = default;

    /// Its kind, such as "cpu" or "cuda".
    [[nodiscard]] virtual std::string name() const = 0;

    /// The working memory that is not yet taken, in bytes.
    [[nodiscard]] virtual std::size_t free_memory() const = 0;
    [[nodiscard]] virtual std::size_t peak_memory() const = 0;

    /// Starts the libraries of a role ahead of its first use. Unlike all else, it may be called
    /// while another thread uses the device.
    virtual void prepare(Role /*role*/) {}

    virtual FeatureOps& features() = 0;
    virtual MapOps& maps() = 0;
    virtual KernelOps& kernels() = 0;
    virtual LinearOps& linear() = 0;
    virtual NeighbourOps& neighbours() { throw DeviceError(name() + " cannot find neighbours"); }
    virtual DenseOps& dense() { decline(Role::dense_algebra); }
    virtual EncoderOps& encoder() { decline(Role::encoding); }
};

}  // namespace lexatlas
