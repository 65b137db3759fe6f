#pragma once

#include <optional>

#include "compute/ops/device.hpp"
#include "gpu/common/codebook.hpp"
#include "gpu/common/features.hpp"
#include "gpu/common/kernel_table.hpp"
#include "gpu/common/partitions.hpp"

namespace lexatlas::gpu {

/// The roles whose host code all GPUs share. The classes of this folder declare their launches, and
/// each back end's module defines them.
template <class Gpu>
class GpuDevice : public Device, protected FeatureOps, protected MapOps, protected KernelOps {
public:
    GpuDevice(const auto& hardware, std::size_t memory) : gpu_(hardware, memory) {}

    [[nodiscard]] std::size_t free_memory() const override { return gpu_.free_memory(); }
    [[nodiscard]] std::size_t peak_memory() const override { return gpu_.peak_memory(); }

    FeatureOps& features() override { return *this; }
    MapOps& maps() override { return *this; }
    KernelOps& kernels() override { return *this; }

protected:
    Gpu& gpu() { return gpu_; }

    std::unique_ptr<TermCounter> make_counter() override {
        return std::make_unique<GpuTermCounter>(gpu_);
    }
    Rows hold(const Rows& rows) override { return resident(gpu_, rows); }
    Rows weigh(const Rows& rows, const Weighting& weighting) override {
        const SharedMatrix counts = resident_sparse(gpu_, rows);
        return std::make_shared<DeviceMatrix>(counts->pattern(),
                                              weights_of(gpu_, *counts, weighting));
    }

    std::unique_ptr<Codebook> make_codebook(const Rows& documents, std::size_t units) override {
        return std::make_unique<GpuCodebook>(gpu_, documents, units);
    }
    Matches place(const Rows& documents, const std::shared_ptr<const SparseCodebook>& codebook,
                  const Attraction& attraction) override {
        if (!stored_ || stored_->source() != codebook) stored_.emplace(gpu_, codebook);
        return stored_->place(documents, attraction);
    }
    std::unique_ptr<Partitions> make_partitions(
        const Rows& shares, std::size_t clusters,
        std::span<const std::vector<Index>> starts) override {
        return std::make_unique<GpuPartitions>(gpu_, shares, clusters, starts);
    }

    [[nodiscard]] KernelLimits limits() const override {
        return {.whole_task = Problems::largest_size(gpu_),
                .working_set = 1024,
                .shared_table = std::size_t{8} << 30,
                .scratch_lines = std::size_t{1} << 30,
                .rounds_together = 8};
    }
    std::unique_ptr<KernelTable> make_table(const TableSpec& spec) override {
        return std::make_unique<GpuKernelTable>(gpu_, spec);
    }

private:
    Gpu gpu_;
    std::optional<StoredCodebook> stored_;  ///< Kept from batch to batch.
};

}  // namespace lexatlas::gpu
