#include "gpu/cuda/gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "core/error.hpp"
#include "gpu/cuda/chips.hpp"

namespace lexatlas::cuda {
namespace {

/// Smaller arrays come from the stream's pool, which reuses them without a wait. The pool is slow
/// to grow, so larger ones do not.
constexpr std::size_t pooled_bytes = std::size_t{32} << 20;

int attribute(cudaDeviceAttr which, int number) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, number));
    return value;
}

/// LEXATLAS_SLOW_DOUBLES lets the tests take any GPU for a GeForce.
int floats_per_double(int number) {
    if (secure_getenv("LEXATLAS_SLOW_DOUBLES") != nullptr) return 64;
    return attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, number);
}

Hardware describe(int number) {
    cudaDeviceProp gpu{};
    check(cudaGetDeviceProperties(&gpu, number));
    const Chip chip{
        .capability = 10 * gpu.major + gpu.minor,
        .processors = gpu.multiProcessorCount,
        .kilohertz = attribute(cudaDevAttrClockRate, number),
        .memory_kilohertz = attribute(cudaDevAttrMemoryClockRate, number),
        .bus_bits = gpu.memoryBusWidth,
        .floats_per_double = floats_per_double(number),
        .is_prohibited = attribute(cudaDevAttrComputeMode, number) == cudaComputeModeProhibited};
    const std::vector<int> compiled{LEXATLAS_COMPILED_CHIPS};
    const std::vector<int> portable{LEXATLAS_PORTABLE_CHIPS};
    int driver = 0;
    check(cudaDriverGetVersion(&driver));
    return {
        .description = fmt::format("{}, compute capability {}.{}",
                                   static_cast<const char*>(gpu.name), gpu.major, gpu.minor),
        .address =
            fmt::format("{:04x}:{:02x}:{:02x}", gpu.pciDomainID, gpu.pciBusID, gpu.pciDeviceID),
        .strength = strength_of(chip),
        .problem = why_it_cannot_run(
            chip, {.compiled = compiled, .portable = portable, .toolkit = CUDART_VERSION}, driver)};
}

}  // namespace

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();
    throw DeviceError(std::string("CUDA failed: ") + cudaGetErrorString(status));
}

std::vector<Hardware> find_gpus() {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver) {
        throw DeviceError("no NVIDIA driver for CUDA " + std::to_string(CUDART_VERSION / 1000) +
                          " is installed");
    }
    if (status == cudaErrorNoDevice) throw DeviceError("no NVIDIA GPU is visible");
    check(status);
    std::vector<Hardware> gpus;
    gpus.reserve(count);
    for (int number = 0; number < count; ++number) gpus.push_back(describe(number));
    return gpus;
}

Gpu::Gpu(int number, std::size_t budget) : number_(number) {
    select();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    set_budget(budget, free / 10 * 9);

    shared_memory_ = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, number);
    has_fast_doubles_ = floats_per_double(number) <= 4;

    cudaMemPool_t pool = nullptr;
    check(cudaDeviceGetDefaultMemPool(&pool, number));
    std::uint64_t kept = free / 20;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
}

void Gpu::select() const {
    check(cudaSetDevice(number_));
}

void* Gpu::acquire(std::size_t bytes) {
    select();
    if (bytes == 0) return nullptr;
    void* memory = nullptr;
    check(bytes < pooled_bytes ? cudaMallocAsync(&memory, bytes, nullptr)
                               : cudaMalloc(&memory, bytes));
    return memory;
}

void Gpu::give_back(void* memory, std::size_t bytes) noexcept {
    cudaSetDevice(number_);
    if (bytes < pooled_bytes) {
        cudaFreeAsync(memory, nullptr);
    } else {
        cudaFree(memory);
    }
}

void Gpu::fill(void* memory, std::size_t bytes, std::span<const std::byte> pattern) {
    select();
    if (std::ranges::count(pattern, pattern[0]) == std::ssize(pattern)) {
        check(cudaMemsetAsync(memory, static_cast<int>(pattern[0]), bytes));
        return;
    }
    upload(memory, 0, pattern);
    for (std::size_t done = pattern.size(); done < bytes; done *= 2) {
        check(cudaMemcpyAsync(static_cast<char*>(memory) + done, memory,
                              std::min(done, bytes - done), cudaMemcpyDeviceToDevice));
    }
}

const Staging* Gpu::staging_for(std::size_t bytes) {
    if (!staging_ && bytes >= Staging::bytes_to_start) staging_.emplace();
    return staging_ && bytes >= Staging::least_bytes ? &*staging_ : nullptr;
}

/// A copy from pageable memory is staged before it returns.
void Gpu::upload(void* memory, std::size_t offset, std::span<const std::byte> host) {
    select();
    std::byte* const device = static_cast<std::byte*>(memory) + offset;
    const std::scoped_lock lock(staging_mutex_);
    if (const Staging* staging = staging_for(host.size())) {
        staging->upload(device, {&host, 1});
    } else {
        check(cudaMemcpyAsync(device, host.data(), host.size(), cudaMemcpyHostToDevice));
    }
}

void Gpu::gather(void* memory, Staging::Pieces host) {
    select();
    const std::scoped_lock lock(staging_mutex_);
    if (!staging_) staging_.emplace();
    staging_->upload(static_cast<std::byte*>(memory), host);
}

void Gpu::download(void* memory, std::size_t offset, std::span<std::byte> host) {
    select();
    const std::byte* const device = static_cast<std::byte*>(memory) + offset;
    const std::scoped_lock lock(staging_mutex_);
    if (const Staging* staging = staging_for(host.size())) {
        staging->download(device, host);
    } else {
        check(cudaMemcpy(host.data(), device, host.size(), cudaMemcpyDeviceToHost));
    }
}

}  // namespace lexatlas::cuda
