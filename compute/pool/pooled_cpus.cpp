#include "compute/pool/pooled_cpus.hpp"

#include "compute/cpu/simd.hpp"
#include "core/collectives.hpp"

namespace lexatlas {
namespace {

class PooledCpus final : public Device, private MapOps {
public:
    PooledCpus(Device& cpu, Team& team) : cpu_(cpu), team_(team) {}

    [[nodiscard]] std::string name() const override { return cpu_.name(); }
    /// Plans that followed from each rank's own would differ.
    [[nodiscard]] std::size_t free_memory() const override { return SIZE_MAX; }
    [[nodiscard]] std::size_t peak_memory() const override { return cpu_.peak_memory(); }

    FeatureOps& features() override { return cpu_.features(); }
    MapOps& maps() override { return *this; }
    KernelOps& kernels() override { return cpu_.kernels(); }
    LinearOps& linear() override { return cpu_.linear(); }

private:
    std::unique_ptr<Codebook> make_codebook(const Rows& documents, std::size_t units) override {
        return make_pooled_codebook(documents, units, team_);
    }

    Matches place(const Rows& documents, const std::shared_ptr<const SparseCodebook>& codebook,
                  const Attraction& attraction) override {
        return cpu_.maps().place(documents, codebook, attraction);
    }

    std::unique_ptr<Partitions> make_partitions(
        const Rows& shares, std::size_t clusters,
        std::span<const std::vector<Index>> starts) override {
        return make_pooled_partitions(shares, clusters, starts, team_);
    }

    Device& cpu_;
    Team& team_;
};

}  // namespace

// The ranks go in step only while they round alike, and the C library's logarithms differ between
// processors with and without fused multiplication.
std::unique_ptr<Device> pool_cpus(Device& cpu, bool willing, Team& team) {
    const std::pair<bool, std::string> own(willing, simd::instruction_set());
    const auto all = gather_all(team, own);
    if (team.alone() || !willing || std::ranges::count(all, own) != std::ssize(all)) return nullptr;
    return std::make_unique<PooledCpus>(cpu, team);
}

}  // namespace lexatlas
