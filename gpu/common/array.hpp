#pragma once

#include <utility>

#include "gpu/common/runtime.hpp"

namespace lexatlas::gpu {

/// An array in device memory, uninitialised unless it is copied from the host. A kernel sees an
/// empty one as a null pointer.
template <class T>
class Array {
public:
    Array() = default;
    Array(Runtime& gpu, std::size_t size)
        : gpu_(&gpu), size_(size), data_(static_cast<T*>(gpu.allocate(bytes()))) {}
    Array(Runtime& gpu, std::span<const T> host) : Array(gpu, host.size()) { upload(host); }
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

    [[nodiscard]] bool is_on(const Runtime& gpu) const { return gpu_ == &gpu; }
    /// For the back end alone: only CUDA's is an address.
    [[nodiscard]] T* data() const { return data_; }
    [[nodiscard]] std::size_t size() const { return size_; }

    /// With a `T`, or with a `std::byte` in every byte.
    template <class Value = T>
    void fill(std::type_identity_t<Value> value) const {
        if (data_) gpu_->fill(data_, bytes(), std::as_bytes(std::span(&value, 1)));
    }
    void upload(std::span<const T> host, std::size_t first = 0) const {
        if (!host.empty()) gpu_->upload(data_, first * sizeof(T), std::as_bytes(host));
    }
    template <class Host = Buffer<T>>
    [[nodiscard]] Host download(std::size_t first, std::size_t count) const {
        Host host(count);
        if (count > 0)
            gpu_->download(data_, first * sizeof(T), std::as_writable_bytes(std::span(host)));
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

    Runtime* gpu_ = nullptr;
    std::size_t size_ = 0;
    T* data_ = nullptr;
};

template <class T>
Array<T> zeros(Runtime& gpu, std::size_t size) {
    Array<T> array(gpu, size);
    array.template fill<std::byte>({});
    return array;
}

}  // namespace lexatlas::gpu
