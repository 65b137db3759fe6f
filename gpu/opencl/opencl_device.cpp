// The module's entry point.
#include <mutex>

#include "gpu/common/device.hpp"
#include "gpu/common/linear.hpp"
#include "gpu/opencl/gpu.hpp"

namespace lexatlas::opencl {
namespace {

class OpenclDevice final : public GpuDevice<Gpu>, LinearOps {
public:
    using GpuDevice::GpuDevice;

    [[nodiscard]] std::string name() const override { return "opencl"; }

    LinearOps& linear() override { return *this; }

protected:
    // The programs that these two need compile while the host makes the postings.

    std::unique_ptr<Codebook> make_codebook(const Rows& documents, std::size_t units) override {
        gpu().prepare("codebook");
        gpu().prepare("search");
        return GpuDevice::make_codebook(documents, units);
    }
    std::unique_ptr<KernelTable> make_table(const TableSpec& spec) override {
        if (spec.columns && spec.layout == TableLayout::postings) gpu().prepare("postings");
        // Rows that meet themselves are for training.
        if (spec.rows == spec.columns) gpu().prepare("smo");
        return GpuDevice::make_table(spec);
    }

private:
    LinearFit fit(const LinearTask& task) override {
        if (task.features.dense)
            throw DeviceError("OpenCL takes no dense rows for linear SVMs; use --device cpu");
        gpu().prepare("linear");
        return fit_linear(gpu(), task, nullptr);
    }
};

class OpenclBackend final : public Backend {
public:
    std::vector<Hardware> find() override {
        std::vector<Hardware> found;
        for (const Chip& chip : chips()) found.push_back(chip.hardware);
        return found;
    }
    std::unique_ptr<Device> open(std::size_t number, std::size_t memory) override {
        return std::make_unique<OpenclDevice>(chips().at(number), memory);
    }
    std::string declines(Role role) override {
        return role == Role::sparse_linear ? "" : "only the CPU and CUDA have the code";
    }

private:
    /// Listed once, so that their numbers hold.
    const std::vector<Chip>& chips() {
        const std::scoped_lock lock(mutex_);
        if (chips_.empty()) chips_ = find_chips();
        return chips_;
    }

    std::mutex mutex_;
    std::vector<Chip> chips_;
};

}  // namespace
}  // namespace lexatlas::opencl

extern "C" [[gnu::visibility("default")]] lexatlas::MakeBackend lexatlas_backend;

lexatlas::Backend* lexatlas_backend() {
    return new lexatlas::opencl::OpenclBackend;
}
