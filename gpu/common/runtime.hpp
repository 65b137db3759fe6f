#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>

#include "core/buffer.hpp"
#include "core/error.hpp"

namespace lexatlas::gpu {

/// What host code needs of one GPU: memory within a budget, and copies. All work is done in the
/// order in which it is asked for. `memory` is an address for CUDA, and a handle for OpenCL.
class Runtime {
public:
    Runtime() = default;
    Runtime(const Runtime&) = delete;
    Runtime& operator=(const Runtime&) = delete;
    virtual ~Runtime() = default;

    /// Null for no bytes.
    void* allocate(std::size_t bytes) {
        if (bytes > budget_ - used_) {
            throw DeviceError("out of GPU memory: " + mebibytes(used_ + bytes) + " needed, " +
                              mebibytes(budget_) + " allowed; raise --memory or use --device cpu");
        }
        void* memory = acquire(bytes);
        used_ += bytes;
        peak_ = std::max(peak_, used_);
        return memory;
    }
    void release(void* memory, std::size_t bytes) noexcept {
        give_back(memory, bytes);
        used_ -= bytes;
    }
    [[nodiscard]] virtual std::size_t free_memory() const { return budget_ - used_; }
    [[nodiscard]] std::size_t peak_memory() const { return peak_; }

    /// Repeats `pattern`, whose size is a power of two.
    virtual void fill(void* memory, std::size_t bytes, std::span<const std::byte> pattern) = 0;
    /// `host` may be reused at once.
    virtual void upload(void* memory, std::size_t offset, std::span<const std::byte> host) = 0;
    /// Waits for the work before it.
    virtual void download(void* memory, std::size_t offset, std::span<std::byte> host) = 0;

protected:
    /// `asked` is 0 for all of `most`.
    void set_budget(std::size_t asked, std::size_t most) {
        budget_ = asked > 0 ? std::min(asked, most) : most;
    }
    static std::string mebibytes(std::size_t bytes) {
        return std::to_string(divide_up(bytes, std::size_t{1} << 20)) + " MiB";
    }

private:
    virtual void* acquire(std::size_t bytes) = 0;
    virtual void give_back(void* memory, std::size_t bytes) noexcept = 0;

    std::size_t budget_ = 0;
    std::size_t used_ = 0;
    std::size_t peak_ = 0;
};

}  // namespace lexatlas::gpu
