#pragma once

#include <functional>
#include <optional>

#include "compute/ops/linear_ops.hpp"
#include "core/random.hpp"
#include "gpu/cuda/dual_pass.hpp"

namespace lexatlas::cuda {

/// A task's sparse rows and their alphas, which start at 0. They stay on the device if they fit,
/// and else pass through it in shards. A shard is strips of rows from all over the input, which may
/// be sorted by class.
class RowShards {
public:
    RowShards(Runtime& gpu, const LinearTask& task, Index width);

    /// What all rows take on the device, besides what is there already.
    static std::size_t bytes_for(Runtime& gpu, const LinearTask& task, Index width);

    /// Visits all in a random order, and keeps the alphas if the visitor `changes` them.
    void visit(bool changes, Random& random, const std::function<void(const DualRows&)>& visitor);

private:
    struct Shard {
        std::vector<std::pair<Index, Index>> strips{};
        Buffer<std::uint64_t> offsets{0};
        SparseMatrix classes{};
        std::vector<float> weights{};
        SparseMatrix alphas{};  ///< Few are not 0. It has no rows before the first visit.
    };

    void cut(std::size_t count);
    [[nodiscard]] DualRows upload(const Shard& shard) const;

    Runtime& gpu_;
    const LinearTask& task_;
    Index width_;
    std::optional<DualRows> whole_;
    std::vector<Shard> shards_;
};

}  // namespace lexatlas::cuda
