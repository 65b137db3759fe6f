#include "gpu/opencl/gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "gpu/common/unit_search.hpp"
#include "gpu/opencl/sources.hpp"

namespace lexatlas::opencl {
namespace {

/// A driver frees an array only when its queued work is done. For one this large we wait, so that
/// the budget is true.
constexpr std::size_t large_bytes = std::size_t{32} << 20;

/// As one line.
std::string build_log(cl_program program, cl_device_id device) {
    std::size_t size = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string log(size, '\0');
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    std::erase(log, '\0');
    std::ranges::replace(log, '\n', ' ');
    return log.substr(0, 1000);
}

}  // namespace

Gpu::Gpu(const Chip& chip, std::size_t budget) : chip_(chip) {
    set_budget(budget, chip.memory / 10 * 8);
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(chip.platform), 0};
    cl_int status = CL_SUCCESS;
    context_.reset(clCreateContext(properties.data(), 1, &chip.id, nullptr, nullptr, &status));
    check(status, "starting the device");
    queue_.reset(clCreateCommandQueue(context_.get(), chip.id, 0, &status));
    check(status, "starting the device");
}

void* Gpu::acquire(std::size_t bytes) {
    if (bytes == 0) return nullptr;
    if (bytes > chip_.largest_array) {
        throw DeviceError(fmt::format(
            "out of GPU memory: {} needed in one piece, and the OpenCL driver allows {}; "
            "use --device cpu",
            mebibytes(bytes), mebibytes(chip_.largest_array)));
    }
    cl_int status = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(context_.get(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
    check(status, "allocating memory");
    return memory;
}

void Gpu::give_back(void* memory, std::size_t bytes) noexcept {
    if (bytes >= large_bytes) clFinish(queue());
    clReleaseMemObject(static_cast<cl_mem>(memory));
}

std::size_t Gpu::free_memory() const {
    return std::min(Runtime::free_memory(), chip_.largest_array);
}

void Gpu::fill(void* memory, std::size_t bytes, std::span<const std::byte> pattern) {
    auto* const array = static_cast<cl_mem>(memory);
    // NVIDIA's driver fails to fill 2 GiB at once, so the rest is copied from the first part.
    const std::size_t part = std::min(bytes, std::size_t{256} << 20);
    check(clEnqueueFillBuffer(queue(), array, pattern.data(), pattern.size(), 0, part, 0, nullptr,
                              nullptr),
          "filling an array");
    for (std::size_t done = part; done < bytes; done += part) {
        check(clEnqueueCopyBuffer(queue(), array, array, 0, done, std::min(part, bytes - done), 0,
                                  nullptr, nullptr),
              "filling an array");
    }
}

void Gpu::upload(void* memory, std::size_t offset, std::span<const std::byte> host) {
    check(clEnqueueWriteBuffer(queue(), static_cast<cl_mem>(memory), CL_TRUE, offset, host.size(),
                               host.data(), 0, nullptr, nullptr),
          "copying to the device");
}

void Gpu::download(void* memory, std::size_t offset, std::span<std::byte> host) {
    check(clEnqueueReadBuffer(queue(), static_cast<cl_mem>(memory), CL_TRUE, offset, host.size(),
                              host.data(), 0, nullptr, nullptr),
          "copying from the device");
}

Owned<cl_program> Gpu::build(const std::string& program) {
    static_assert(tile_units == team_size * held);
    const std::scoped_lock lock(compiler_);
    const char* source = source_of(program);
    cl_int status = CL_SUCCESS;
    Owned<cl_program> built(clCreateProgramWithSource(context_.get(), 1, &source, nullptr, &status),
                            clReleaseProgram);
    check(status, program);
    const std::string options = fmt::format(
        "-cl-std=CL1.2 -w -DGROUP_SIZE={} -DTEAM_SIZE={} -DHELD={} -DBAND_COLUMNS={} "
        "-DTILE_UNITS={} -DNOISE_PLACES={}",
        group_size, team_size, held, band_columns, tile_units, Noise::places);
    status = clBuildProgram(built.get(), 1, &chip_.id, options.c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
        throw DeviceError(fmt::format("the OpenCL driver cannot compile {}.cl: {}", program,
                                      build_log(built.get(), chip_.id)));
    }
    check(status, program);
    return built;
}

void Gpu::prepare(const std::string& program) {
    if (programs_.contains(program)) return;
    programs_.emplace(program, std::async([this, program] { return build(program); }));
}

cl_kernel Gpu::kernel_named(const std::string& name) {
    if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second.get();
    const std::string program = name.substr(0, name.find('/'));
    prepare(program);
    cl_int status = CL_SUCCESS;
    Owned<cl_kernel> kernel(
        clCreateKernel(programs_.at(program).get().get(), &name[program.size() + 1], &status),
        clReleaseKernel);
    check(status, name);
    return kernels_.emplace(name, std::move(kernel)).first->second.get();
}

}  // namespace lexatlas::opencl
