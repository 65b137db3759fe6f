// The module's entry point.
#include <mutex>
#include <optional>

#include "gpu/opencl/codebook.hpp"
#include "gpu/opencl/features.hpp"
#include "gpu/opencl/kernel_table.hpp"
#include "gpu/opencl/linear.hpp"
#include "gpu/opencl/partitions.hpp"
#include "gpu/opencl/unit_search.hpp"

namespace lexatlas::opencl {
namespace {

class OpenclDevice final : public Device, MapOps, LinearOps {
public:
    OpenclDevice(const Chip& chip, std::size_t memory) : gpu_(chip, memory) {}

    [[nodiscard]] std::string name() const override { return "opencl"; }
    [[nodiscard]] std::size_t free_memory() const override { return gpu_.free_memory(); }
    [[nodiscard]] std::size_t peak_memory() const override { return gpu_.peak_memory(); }

    FeatureOps& features() override { return *features_; }
    MapOps& maps() override { return *this; }
    KernelOps& kernels() override { return *kernels_; }
    LinearOps& linear() override { return *this; }
    DenseOps& dense() override { return *dense_; }

private:
    std::unique_ptr<Codebook> make_codebook(const Rows& documents, std::size_t units) override {
        return opencl::make_codebook(gpu_, documents, units);
    }
    Matches place(const Rows& documents, const std::shared_ptr<const SparseCodebook>& codebook,
                  const Attraction& attraction) override {
        if (!stored_ || stored_->source() != codebook) stored_.emplace(gpu_, codebook);
        return stored_->place(documents, attraction);
    }
    std::unique_ptr<Partitions> make_partitions(
        const Rows& shares, std::size_t clusters,
        std::span<const std::vector<Index>> starts) override {
        return opencl::make_partitions(gpu_, shares, clusters, starts);
    }

    LinearFit fit(const LinearTask& task) override { return fit_linear(gpu_, task); }

    Gpu gpu_;
    DenseMemory dense_memory_{gpu_};
    std::unique_ptr<FeatureOps> features_ = make_feature_ops(gpu_);
    std::unique_ptr<KernelOps> kernels_ = make_kernel_ops(gpu_, dense_memory_);
    std::unique_ptr<DenseOps> dense_ = make_dense_ops(gpu_, dense_memory_);
    std::optional<StoredCodebook> stored_;  ///< Kept from batch to batch.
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
        const bool linear = role == Role::sparse_linear || role == Role::dense_linear;
        return linear ? "" : "only the CPU and CUDA have the code";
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
