#pragma once

#include <CL/cl.h>

#include <vector>

#include "compute/ops/backend.hpp"

namespace lexatlas::opencl {

/// Throws a `DeviceError` unless all is well.
void check(cl_int status, std::string_view action);

/// A device that can run our kernels.
struct Chip {
    cl_platform_id platform;
    cl_device_id id;
    Hardware hardware;
    bool is_gpu;
    std::size_t memory;  ///< All of it: OpenCL does not tell what others are using.
    std::size_t largest_array;
};

/// Those of every platform, GPUs first. Never empty: the error says why there is none.
std::vector<Chip> find_chips();

}  // namespace lexatlas::opencl
