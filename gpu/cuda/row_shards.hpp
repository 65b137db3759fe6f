#pragma once

#include <functional>
#include <optional>

#include "compute/ops/linear_ops.hpp"
#include "core/random.hpp"
#include "gpu/cuda/dual_pass.hpp"

namespace lexatlas::cuda {

/// A task's sparse rows and their alphas, which start at 0. They stay on the device if they fit,
/// and else pass through it in shards. A shard is strips of rows from all over the input, drawn
/// anew for each pass. Rows that stayed together would make up for each other's errors, and so keep
/// them.
class RowShards {
public:
    RowShards(Runtime& gpu, const LinearTask& task, Index width);

    /// What all rows take on the device, besides what is there already.
    static std::size_t bytes_for(Runtime& gpu, const LinearTask& task, Index width);

    /// Visits all in a random order, and keeps the alphas if the visitor `changes` them.
    void visit(bool changes, Random& random, const std::function<void(const DualRows&)>& visitor);

private:
    struct Strip {
        std::size_t first = 0;
        std::size_t count = 0;
        /// Those of the shard that it was last in, from `first_alphas` on. Few are not 0.
        std::shared_ptr<const SparseMatrix> alphas{};
        std::size_t first_alphas = 0;
    };

    void cut();
    [[nodiscard]] DualRows upload(std::span<const Strip> shard) const;
    void keep(const Array<float>& alphas, std::span<Strip> shard) const;

    Runtime& gpu_;
    const LinearTask& task_;
    Index width_;
    std::optional<DualRows> whole_;
    std::size_t shards_ = 0;
    std::vector<Strip> strips_;
};

}  // namespace lexatlas::cuda
