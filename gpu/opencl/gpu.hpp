#pragma once

#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <type_traits>

#include "gpu/common/matrix.hpp"
#include "gpu/opencl/platforms.hpp"
#include "gpu/opencl/sizes.hpp"

namespace lexatlas::opencl {

using namespace gpu;

/// Owns an OpenCL object, which the function given with it releases.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// A kernel's arguments, in order. Numbers and structs go as they are, so `std::size_t` must meet
/// `ulong`, and `Index` `uint`.
class Arguments {
public:
    Arguments(cl_kernel kernel, std::string_view name) : kernel_(kernel), name_(name) {}

    template <class T>
    void add(const T& value) {
        static_assert(std::is_trivially_copyable_v<T> && !std::is_same_v<T, bool>);
        check(clSetKernelArg(kernel_, count_++, sizeof(T), static_cast<const void*>(&value)),
              name_);
    }
    template <class T>
    void add(const Array<T>& array) {
        add(static_cast<const void*>(array.data()));
    }
    /// As `MATRIX` in kernels/common.cl.
    void add(const DeviceMatrix& matrix) {
        add(matrix.pattern()->offsets);
        add(matrix.pattern()->columns);
        add(matrix.values());
    }
    template <class... Parts>
    void add(const std::tuple<Parts...>& parts) {
        std::apply([this](const auto&... part) { (this->add(part), ...); }, parts);
    }

private:
    cl_kernel kernel_;
    std::string_view name_;
    cl_uint count_ = 0;
};

/// One OpenCL device and its programs. All work goes to one queue, in order.
class Gpu final : public Runtime {
public:
    /// `budget` is in bytes, or 0 for most of the memory.
    Gpu(const Chip& chip, std::size_t budget);
    ~Gpu() override { clFinish(queue()); }

    /// No more than one array may take, since callers plan to spend most of it on one.
    [[nodiscard]] std::size_t free_memory() const override;
    void fill(void* memory, std::size_t bytes, std::span<const std::byte> pattern) override;
    void upload(void* memory, std::size_t offset, std::span<const std::byte> host) override;
    void download(void* memory, std::size_t offset, std::span<std::byte> host) override;

    /// Starts to build kernels/<program>.cl in the background. Otherwise its first use builds it.
    void prepare(const std::string& program);

    /// Queues the kernel `name`, as in "program/kernel".
    template <class... Values>
    void run(const std::string& name, Groups groups, const Values&... values) {
        if (groups.count == 0) return;
        cl_kernel kernel = kernel_named(name);
        Arguments arguments(kernel, name);
        (arguments.add(values), ...);
        const std::size_t items = groups.count * group_size;
        check(clEnqueueNDRangeKernel(queue(), kernel, 1, nullptr, &items, &group_size, 0, nullptr,
                                     nullptr),
              name);
    }

private:
    void* acquire(std::size_t bytes) override;
    void give_back(void* memory, std::size_t bytes) noexcept override;
    [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }
    [[nodiscard]] Owned<cl_program> build(const std::string& program);
    cl_kernel kernel_named(const std::string& name);

    Chip chip_;
    Owned<cl_context> context_{nullptr, clReleaseContext};
    Owned<cl_command_queue> queue_{nullptr, clReleaseCommandQueue};
    std::mutex compiler_;  ///< Not every driver survives two builds at once.
    std::map<std::string, std::shared_future<Owned<cl_program>>> programs_;
    std::map<std::string, Owned<cl_kernel>> kernels_;
};

/// Every runtime that reaches this back end is one of its own.
inline Gpu& as_opencl(Runtime& gpu) {
    return static_cast<Gpu&>(gpu);
}

void run(Runtime& gpu, const std::string& name, Groups groups, const auto&... values) {
    as_opencl(gpu).run(name, groups, values...);
}

}  // namespace lexatlas::opencl
