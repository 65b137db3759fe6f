#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <span>

namespace lexatlas::cuda {

/// Large copies between the current GPU and ordinary host memory. The driver would take them
/// through its own pinned memory on one thread, which also meets every page fault. Here all threads
/// work on one half of a pinned buffer while the GPU works on the other.
class Staging {
public:
    /// Smaller copies would not repay pinning the buffer,
    static constexpr std::size_t bytes_to_start = std::size_t{64} << 20;
    /// or waking the threads.
    static constexpr std::size_t least_bytes = std::size_t{2} << 20;
    using Pieces = std::span<const std::span<const std::byte>>;

    Staging();

    /// Both have ended when they return. The pieces follow each other on the device.
    void upload(std::byte* device, Pieces host) const;
    void download(const std::byte* device, std::span<std::byte> host) const;

private:
    [[nodiscard]] std::byte* half_for(std::size_t offset) const;

    std::unique_ptr<void, cudaError_t (*)(void*)> pinned_{nullptr, cudaFreeHost};
};

}  // namespace lexatlas::cuda
