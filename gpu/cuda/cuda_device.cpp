// The module's entry point.
#include <optional>

#include "compute/ops/backend.hpp"
#include "gpu/cuda/codebook.hpp"
#include "gpu/cuda/dense.hpp"
#include "gpu/cuda/features.hpp"
#include "gpu/cuda/kernel_table.hpp"
#include "gpu/cuda/libraries.hpp"
#include "gpu/cuda/linear.hpp"
#include "gpu/cuda/partitions.hpp"
#include "gpu/cuda/unit_search.hpp"

namespace lexatlas::cuda {
namespace {

class CudaDevice final : public Device, FeatureOps, MapOps, KernelOps, LinearOps {
public:
    CudaDevice(int number, std::size_t memory) : gpu_(number, memory) {}

    [[nodiscard]] std::string name() const override { return "cuda"; }
    [[nodiscard]] std::size_t free_memory() const override { return gpu_.free_memory(); }
    [[nodiscard]] std::size_t peak_memory() const override { return gpu_.peak_memory(); }

    void prepare(Role role) override { libraries_.prepare(role); }

    FeatureOps& features() override { return *this; }
    MapOps& maps() override { return *this; }
    KernelOps& kernels() override { return *this; }
    LinearOps& linear() override { return *this; }
    DenseOps& dense() override { return *dense_; }

private:
    std::unique_ptr<TermCounter> make_counter() override { return cuda::make_counter(gpu_); }
    Rows hold(const Rows& rows) override { return resident(gpu_, rows); }
    Rows weigh(const Rows& counts, const Weighting& weighting) override {
        return cuda::weigh(gpu_, counts, weighting);
    }

    std::unique_ptr<Codebook> make_codebook(const Rows& documents, std::size_t units) override {
        return cuda::make_codebook(gpu_, documents, units);
    }
    Matches place(const Rows& documents, const std::shared_ptr<const SparseCodebook>& codebook,
                  const Attraction& attraction) override {
        if (!stored_ || stored_->codebook() != codebook) stored_.emplace(gpu_, codebook);
        return stored_->place(documents, attraction);
    }
    std::unique_ptr<Partitions> make_partitions(
        const Rows& shares, std::size_t clusters,
        std::span<const std::vector<Index>> starts) override {
        return cuda::make_partitions(gpu_, shares, clusters, starts);
    }

    [[nodiscard]] KernelLimits limits() const override { return kernel_limits(gpu_); }
    std::unique_ptr<KernelTable> make_table(const TableSpec& spec) override {
        return cuda::make_table(gpu_, spec);
    }

    Product fused_product(const TableSpec& spec, const Kernel& kernel,
                          std::size_t block_rows) override {
        return make_fused_product(gpu_, spec, kernel, block_rows);
    }

    LinearFit fit(const LinearTask& task) override { return fit_linear(gpu_, task); }

    Gpu gpu_;
    Libraries libraries_{gpu_};
    std::unique_ptr<DenseOps> dense_ = make_dense_ops(gpu_);
    std::optional<StoredCodebook> stored_;  ///< Kept from batch to batch.
};

class CudaBackend final : public Backend {
public:
    std::vector<Hardware> find() override { return find_gpus(); }
    std::unique_ptr<Device> open(std::size_t number, std::size_t memory) override {
        return std::make_unique<CudaDevice>(static_cast<int>(number), memory);
    }
    std::string declines(Role role) override { return missing_for(role); }
    std::vector<Library> libraries() override { return list_libraries(); }
};

}  // namespace
}  // namespace lexatlas::cuda

extern "C" [[gnu::visibility("default")]] lexatlas::MakeBackend lexatlas_backend;

lexatlas::Backend* lexatlas_backend() {
    return new lexatlas::cuda::CudaBackend;
}
