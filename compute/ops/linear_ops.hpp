#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "compute/ops/rows.hpp"

namespace lexatlas {

enum class Loss : std::uint8_t { squared_hinge, hinge };

constexpr auto names_of(Loss /*loss*/) {
    return std::to_array<std::string_view>({"squared-hinge", "hinge"});
}

/// One class against the rest, at one cost.
struct LinearColumn {
    Index positive_class;
    float cost;
};

/// Many linear SVMs on the same rows. With x_i extended by a constant 1, and y_i = +1 for the rows
/// of its class and -1 for the others, each column is
///
///     minimise |w|^2 / 2 + C sum over i of weight_i * loss(1 - y_i w . x_i)
struct LinearTask {
    Features features{};
    const SparseMatrix* classes = nullptr;  ///< Rows x classes: those that each row has.
    std::span<const float> weights{};       ///< Per row. 0 leaves it out.
    std::vector<LinearColumn> columns{};
    Loss loss = Loss::squared_hinge;
    /// The duality gap, over the objective, at which a column is done.
    double tolerance = 1e-3;
    std::size_t max_iterations = 2000;
    /// The sparse features' weights of no greater magnitude are dropped from the result.
    float negligible = 0;
    std::uint64_t seed = 1;
};

struct LinearFit {
    /// Each is (features + 1) x some consecutive columns. The last row holds the biases.
    std::vector<SparseMatrix> blocks{};
    // Per column, before anything was dropped.
    std::vector<double> objectives{};
    std::vector<double> gaps{};             ///< Over the objective.
    std::vector<std::size_t> iterations{};  ///< Those of its block. No checkpoint has them.

    void serialize(auto& archive) { archive(blocks, objectives, gaps); }
};

/// The method is the device's own choice: what suits a few cores does not suit a GPU.
class LinearOps {
public:
    virtual ~LinearOps() = default;

    virtual LinearFit fit(const LinearTask& task) = 0;
};

}  // namespace lexatlas
