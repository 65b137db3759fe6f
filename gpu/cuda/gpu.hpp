#pragma once

#include <cuda_runtime.h>

#include <mutex>
#include <optional>
#include <vector>

#include "compute/ops/backend.hpp"
#include "gpu/common/matrix.hpp"
#include "gpu/cuda/staging.hpp"

namespace lexatlas::cuda {

using namespace gpu;

/// Throws a `DeviceError` unless all is well.
void check(cudaError_t status);

/// Every GPU that is visible.
std::vector<Hardware> find_gpus();

/// One GPU. All work goes to the default stream, in order.
class Gpu final : public Runtime {
public:
    /// `budget` is in bytes, or 0 for most of what is free.
    Gpu(int number, std::size_t budget);

    /// CUDA sends each thread's calls to one GPU. This makes it ours, and every operation does so
    /// before its first launch, by allocating or copying.
    void select() const;

    /// The most shared memory that one block may ask for.
    [[nodiscard]] std::size_t shared_memory() const { return shared_memory_; }
    [[nodiscard]] bool has_fast_doubles() const { return has_fast_doubles_; }

    void fill(void* memory, std::size_t bytes, std::span<const std::byte> pattern) override;
    void upload(void* memory, std::size_t offset, std::span<const std::byte> host) override;
    void download(void* memory, std::size_t offset, std::span<std::byte> host) override;
    /// Uploads many pieces as one.
    void gather(void* memory, Staging::Pieces host);

private:
    void* acquire(std::size_t bytes) override;
    void give_back(void* memory, std::size_t bytes) noexcept override;
    /// Null if so few bytes are better copied directly. Under `staging_mutex_`.
    const Staging* staging_for(std::size_t bytes);

    int number_;
    std::size_t shared_memory_ = 0;
    bool has_fast_doubles_ = true;
    std::mutex staging_mutex_;
    std::optional<Staging> staging_;
};

/// Every runtime that reaches this back end is one of its own.
inline Gpu& as_cuda(Runtime& gpu) {
    return static_cast<Gpu&>(gpu);
}

}  // namespace lexatlas::cuda
