#include "compute/cpu/cpu_device.hpp"

#include <fmt/format.h>

#include <optional>

#include "compute/cpu/codebook.hpp"
#include "compute/cpu/dense.hpp"
#include "compute/cpu/encoder.hpp"
#include "compute/cpu/features.hpp"
#include "compute/cpu/kernel_table.hpp"
#include "compute/cpu/linear.hpp"
#include "compute/cpu/neighbours.hpp"
#include "compute/cpu/partitions.hpp"
#include "compute/cpu/placement.hpp"
#include "compute/cpu/simd.hpp"
#include "core/host.hpp"
#include "core/parallel.hpp"
#include "core/strings.hpp"

namespace lexatlas {
namespace {

class CpuDevice final : public Device, FeatureOps, MapOps, KernelOps, LinearOps {
public:
    explicit CpuDevice(std::size_t memory) : budget_(memory) {}

    [[nodiscard]] std::string name() const override { return "cpu"; }
    [[nodiscard]] std::size_t free_memory() const override {
        return budget_ > 0 ? budget_ : available_memory() / 10 * 7;
    }
    [[nodiscard]] std::size_t peak_memory() const override { return lexatlas::peak_memory(); }

    FeatureOps& features() override { return *this; }
    MapOps& maps() override { return *this; }
    KernelOps& kernels() override { return *this; }
    LinearOps& linear() override { return *this; }
    NeighbourOps& neighbours() override { return *neighbours_; }
    DenseOps& dense() override { return *dense_; }
    EncoderOps& encoder() override { return *encoder_; }

private:
    std::unique_ptr<TermCounter> make_counter() override { return cpu::make_counter(); }
    Rows hold(const Rows& rows) override { return rows; }
    Rows weigh(const Rows& counts, const Weighting& weighting) override {
        return host_rows(cpu::weigh(copy_of(counts->host().sparse()), weighting));
    }

    std::unique_ptr<Codebook> make_codebook(const Rows& documents, std::size_t units) override {
        return cpu::make_codebook(documents, units);
    }
    Matches place(const Rows& documents, const std::shared_ptr<const SparseCodebook>& codebook,
                  const Attraction& attraction) override {
        if (!unit_index_ || unit_index_->codebook() != codebook) unit_index_.emplace(codebook);
        return unit_index_->place(documents->host(), attraction);
    }
    std::unique_ptr<Partitions> make_partitions(
        const Rows& shares, std::size_t clusters,
        std::span<const std::vector<Index>> starts) override {
        return cpu::make_partitions(shares, clusters, starts);
    }

    [[nodiscard]] KernelLimits limits() const override {
        // Fresh pages cost as much as the entries written to them, so tables stay modest.
        return {.whole_task = 4096,
                .working_set = 512,
                .shared_table = std::size_t{1} << 30,
                .scratch_lines = thread_count() * (std::size_t{4} << 20),
                .block_table = thread_count() * (std::size_t{24} << 20)};
    }
    std::unique_ptr<KernelTable> make_table(const TableSpec& spec) override {
        return cpu::make_table(spec);
    }

    LinearFit fit(const LinearTask& task) override { return cpu::fit_linear(task, free_memory()); }

    std::size_t budget_;
    std::unique_ptr<DenseOps> dense_ = cpu::make_dense_ops();
    std::unique_ptr<NeighbourOps> neighbours_ = cpu::make_neighbour_ops();
    std::unique_ptr<EncoderOps> encoder_ = cpu::make_encoder_ops();
    std::optional<cpu::UnitIndex> unit_index_;  ///< Kept from batch to batch.
};

}  // namespace

std::string cpu_description() {
    return fmt::format("{}, {}", counted(thread_count(), "thread"), simd::instruction_set());
}

std::unique_ptr<Device> make_cpu_device(std::size_t memory) {
    return std::make_unique<CpuDevice>(memory);
}

}  // namespace lexatlas
