#pragma once

#include <algorithm>
#include <span>

#include "gpu/opencl/gpu.hpp"

namespace lexatlas::opencl {

/// An array in device memory, uninitialised unless it is copied from the host. A kernel sees an
/// empty one as a null pointer. Copies to and from the host wait for the work before them.
template <class T>
class Array {
public:
    Array() = default;
    Array(Gpu& gpu, std::size_t size)
        : memory_(gpu.allocate(size * sizeof(T)), {.gpu = &gpu, .size = size}) {}
    Array(Gpu& gpu, std::span<const T> host) : Array(gpu, host.size()) { upload(host); }

    [[nodiscard]] std::size_t size() const { return memory_ ? memory_.get_deleter().size : 0; }
    [[nodiscard]] bool is_on(const Gpu& gpu) const { return memory_.get_deleter().gpu == &gpu; }

    void fill(T value) const {
        if (!memory_) return;
        // NVIDIA's driver fails to fill 2 GiB at once, so the rest is copied from the first part.
        const std::size_t bytes = size() * sizeof(T);
        const std::size_t part = std::min(bytes, std::size_t{256} << 20);
        check(clEnqueueFillBuffer(queue(), memory_.get(), &value, sizeof(T), 0, part, 0, nullptr,
                                  nullptr),
              "filling an array");
        for (std::size_t done = part; done < bytes; done += part) {
            check(clEnqueueCopyBuffer(queue(), memory_.get(), memory_.get(), 0, done,
                                      std::min(part, bytes - done), 0, nullptr, nullptr),
                  "filling an array");
        }
    }
    void upload(std::span<const T> host, std::size_t first = 0) const {
        if (host.empty()) return;
        check(clEnqueueWriteBuffer(queue(), memory_.get(), CL_TRUE, first * sizeof(T),
                                   host.size_bytes(), host.data(), 0, nullptr, nullptr),
              "copying to the device");
    }
    template <class Host = Buffer<T>>
    [[nodiscard]] Host download(std::size_t first, std::size_t count) const {
        Host host(count);
        if (count == 0) return host;
        check(clEnqueueReadBuffer(queue(), memory_.get(), CL_TRUE, first * sizeof(T),
                                  count * sizeof(T), host.data(), 0, nullptr, nullptr),
              "copying from the device");
        return host;
    }
    template <class Host = Buffer<T>>
    [[nodiscard]] Host download() const {
        return download<Host>(0, size());
    }

    void pass_to(Arguments& arguments) const {
        cl_mem memory = memory_.get();
        arguments.add_bytes(static_cast<const void*>(&memory), sizeof(cl_mem));
    }

private:
    struct Release {
        Gpu* gpu;
        std::size_t size;

        void operator()(cl_mem memory) const { gpu->release(memory, size * sizeof(T)); }
    };

    [[nodiscard]] cl_command_queue queue() const { return memory_.get_deleter().gpu->queue(); }

    std::unique_ptr<std::remove_pointer_t<cl_mem>, Release> memory_;
};

template <class T>
Array<T> zeros(Gpu& gpu, std::size_t size) {
    Array<T> array(gpu, size);
    array.fill(0);
    return array;
}

}  // namespace lexatlas::opencl
