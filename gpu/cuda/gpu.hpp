#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "compute/ops/backend.hpp"
#include "core/buffer.hpp"

namespace lexatlas::cuda {

/// Throws a `DeviceError` unless all is well.
void check(cudaError_t status);

/// Every GPU that is visible.
std::vector<Hardware> find_gpus();

/// One GPU and its memory budget. All work goes to the default stream, in order.
class Gpu {
public:
    /// `budget` is in bytes, or 0 for most of what is free.
    Gpu(int number, std::size_t budget);

    /// CUDA sends each thread's calls to one GPU. This makes it ours, and every operation does so
    /// before its first launch, by allocating or copying.
    void select() const;

    void* allocate(std::size_t bytes);
    void release(void* memory, std::size_t bytes) noexcept;

    [[nodiscard]] std::size_t free_memory() const { return budget_ - used_; }
    [[nodiscard]] std::size_t peak_memory() const { return peak_; }
    /// The most shared memory that one block may ask for.
    [[nodiscard]] std::size_t shared_memory() const { return shared_memory_; }

private:
    int number_;
    std::size_t budget_ = 0;
    std::size_t used_ = 0;
    std::size_t peak_ = 0;
    std::size_t shared_memory_ = 0;
};

/// An array in device memory, uninitialised unless it is copied from the host.
template <class T>
class Array {
public:
    Array() = default;
    Array(Gpu& gpu, std::size_t size)
        : gpu_(&gpu), size_(size), data_(static_cast<T*>(gpu.allocate(bytes()))) {}
    Array(Gpu& gpu, std::span<const T> host) : Array(gpu, host.size()) { upload(host); }
    Array(const Array&) = delete;
    Array(Array&& other) noexcept { swap(other); }
    Array& operator=(const Array&) = delete;
    Array& operator=(Array&& other) noexcept {
        swap(other);
        return *this;
    }
    ~Array() {
        if (data_) gpu_->release(data_, bytes());
    }

    [[nodiscard]] bool is_on(const Gpu& gpu) const { return gpu_ == &gpu; }
    [[nodiscard]] T* data() const { return data_; }
    [[nodiscard]] std::size_t size() const { return size_; }

    void fill_bytes(int byte) const {
        if (!data_) return;
        gpu_->select();
        check(cudaMemsetAsync(data_, byte, bytes()));
    }
    /// `host` may be reused at once: a copy from pageable memory is staged before it returns.
    void upload(std::span<const T> host, std::size_t first = 0) const {
        if (host.empty()) return;
        gpu_->select();
        check(
            cudaMemcpyAsync(data_ + first, host.data(), host.size_bytes(), cudaMemcpyHostToDevice));
    }
    template <class Host = Buffer<T>>
    [[nodiscard]] Host download(std::size_t first, std::size_t count) const {
        Host host(count);
        if (count == 0) return host;
        gpu_->select();
        check(cudaMemcpy(host.data(), data_ + first, count * sizeof(T), cudaMemcpyDeviceToHost));
        return host;
    }
    template <class Host = Buffer<T>>
    [[nodiscard]] Host download() const {
        return download<Host>(0, size_);
    }
    [[nodiscard]] T at(std::size_t place) const { return download(place, 1).front(); }

private:
    [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }
    void swap(Array& other) noexcept {
        std::swap(gpu_, other.gpu_);
        std::swap(size_, other.size_);
        std::swap(data_, other.data_);
    }

    Gpu* gpu_ = nullptr;
    std::size_t size_ = 0;
    T* data_ = nullptr;
};

template <class T>
Array<T> zeros(Gpu& gpu, std::size_t size) {
    Array<T> array(gpu, size);
    array.fill_bytes(0);
    return array;
}

}  // namespace lexatlas::cuda
