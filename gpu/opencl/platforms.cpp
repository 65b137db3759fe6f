#include "gpu/opencl/platforms.hpp"

#include <CL/cl_ext.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/error.hpp"
#include "gpu/opencl/sizes.hpp"

namespace lexatlas::opencl {
namespace {

// Queries of extensions, which not every release of the headers names.
constexpr cl_device_info pci_bus_info_khr = 0x410F;
constexpr cl_device_info pci_bus_nvidia = 0x4008;
constexpr cl_device_info pci_slot_nvidia = 0x4009;
constexpr cl_device_info pci_domain_nvidia = 0x400A;
constexpr cl_device_info topology_amd = 0x4037;

struct AmdTopology {
    static constexpr cl_uint pci_express = 1;

    cl_uint type;
    std::array<cl_uchar, 17> unused;
    cl_uchar bus;
    cl_uchar device;
    cl_uchar function;
};

template <class T>
std::optional<T> property(cl_device_id device, cl_device_info name) {
    T value{};
    if (clGetDeviceInfo(device, name, sizeof value, &value, nullptr) != CL_SUCCESS) return {};
    return value;
}

template <class Query, class Object>
std::string text_of(Query query, Object object, cl_uint name) {
    std::size_t size = 0;
    if (query(object, name, 0, nullptr, &size) != CL_SUCCESS) return "";
    std::string text(size, '\0');
    query(object, name, size, text.data(), nullptr);
    text.erase(text.find_last_not_of(std::string_view(" \0", 2)) + 1);
    return text;
}

bool has_extension(cl_device_id device, std::string_view name) {
    return (" " + text_of(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS) + " ")
               .find(fmt::format(" {} ", name)) != std::string::npos;
}

std::string pci_address(cl_device_id device) {
    const auto address = [](cl_uint domain, cl_uint bus, cl_uint slot) {
        return fmt::format("{:04x}:{:02x}:{:02x}", domain, bus, slot);
    };
    if (has_extension(device, "cl_khr_pci_bus_info")) {
        if (const auto info = property<std::array<cl_uint, 4>>(device, pci_bus_info_khr))
            return address((*info)[0], (*info)[1], (*info)[2]);
    }
    if (has_extension(device, "cl_nv_device_attribute_query")) {
        const auto bus = property<cl_uint>(device, pci_bus_nvidia);
        // The slot's low three bits are the function.
        const auto slot = property<cl_uint>(device, pci_slot_nvidia);
        const auto domain = property<cl_uint>(device, pci_domain_nvidia);
        if (bus && slot) return address(domain.value_or(0), *bus & 0xFFU, *slot >> 3U);
    }
    if (has_extension(device, "cl_amd_device_attribute_query")) {
        const auto place = property<AmdTopology>(device, topology_amd);
        if (place && place->type == AmdTopology::pci_express)
            return address(0, place->bus, place->device);
    }
    return "";
}

/// Why the device cannot run our kernels, or nothing if it can.
std::string_view shortcoming(cl_device_id device) {
    if (property<cl_bool>(device, CL_DEVICE_AVAILABLE) != CL_TRUE) return "is not available";
    if (property<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != CL_TRUE)
        return "has no compiler";
    if (text_of(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_VERSION) < "OpenCL C 1.2")
        return "is older than OpenCL 1.2";
    if (!has_extension(device, "cl_khr_fp64")) return "has no double precision";
    if (property<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) != CL_TRUE) return "is big-endian";
    if (property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE) < group_size)
        return "has too small work-groups";
    if (property<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE) < local_bytes)
        return "has too little local memory";
    return {};
}

Chip describe(cl_platform_id platform, cl_device_id device) {
    const cl_device_type type = property<cl_device_type>(device, CL_DEVICE_TYPE).value_or(0);
    // OpenCL tells no speed. A chip on the host's own memory is a small one.
    const bool integrated = property<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE;
    return {.platform = platform,
            .id = device,
            .hardware = {.description = fmt::format(
                             "{}, through {}", text_of(clGetDeviceInfo, device, CL_DEVICE_NAME),
                             text_of(clGetPlatformInfo, platform, CL_PLATFORM_NAME)),
                         .address = (type & CL_DEVICE_TYPE_CPU) != 0 ? std::string(Hardware::host)
                                                                     : pci_address(device),
                         .strength = {.single = integrated ? 0.02 : 0.3}},
            .is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0,
            .memory = property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE).value_or(0),
            .largest_array = property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE).value_or(0)};
}

/// None if the driver fails, which must not hide the devices of another.
std::vector<cl_device_id> devices_of(cl_platform_id platform) {
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) return {};
    std::vector<cl_device_id> devices(count);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr) != CL_SUCCESS)
        return {};
    return devices;
}

}  // namespace

void check(cl_int status, std::string_view action) {
    if (status == CL_SUCCESS) return;
    const bool full = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
                      status == CL_OUT_OF_HOST_MEMORY;
    throw DeviceError(fmt::format("OpenCL failed with error {} in {}{}", status, action,
                                  full ? "; if others use the device too, lower --memory" : ""));
}

std::vector<Chip> find_chips() {
    cl_uint count = 0;
    const cl_int status = clGetPlatformIDs(0, nullptr, &count);
    if (status != CL_PLATFORM_NOT_FOUND_KHR) check(status, "listing the drivers");
    if (count == 0) throw DeviceError("no OpenCL driver is installed");
    std::vector<cl_platform_id> platforms(count);
    check(clGetPlatformIDs(count, platforms.data(), nullptr), "listing the drivers");

    std::vector<Chip> chips;
    std::string reasons;
    for (cl_platform_id platform : platforms) {
        for (cl_device_id device : devices_of(platform)) {
            Chip chip = describe(platform, device);
            if (const std::string_view reason = shortcoming(device); !reason.empty()) {
                reasons += fmt::format("; {}, {}", chip.hardware.description, reason);
            } else {
                chips.push_back(std::move(chip));
            }
        }
    }
    if (chips.empty()) {
        throw DeviceError(reasons.empty() ? "no OpenCL device is visible"
                                          : "no OpenCL device is usable" + reasons);
    }
    std::ranges::stable_partition(chips, &Chip::is_gpu);
    return chips;
}

}  // namespace lexatlas::opencl
