#pragma once

#include "compute/context.hpp"
#include "svm/linear/linear_problem.hpp"

namespace lexatlas {

/// Any of LIBLINEAR's support vector machines (Fan et al. 2008), with its data.
struct LinearMachine {
    enum class Method : std::uint8_t { dual, primal, l1, crammer_singer };

    Rows rows{};
    std::vector<Index> classes{};  ///< Per row. Empty for regression,
    std::vector<double> values{};  ///< which has these.
    std::vector<double> costs{};   ///< Per row: C, times its weight.
    /// Per class: a factor on its costs. With over two, only in its own contest with the rest.
    std::vector<double> class_weights{};
    Method method = Method::dual;
    bool squared = true;  ///< Of the loss. Only the dual method has a choice.
    double epsilon = 0;
    float constant = 1;  ///< The feature whose weight gives the bias.
    double tolerance = 1e-4;
    std::size_t max_iterations = 1000;

    /// Of two classes, only the second is scored.
    [[nodiscard]] std::size_t outputs() const {
        return class_weights.size() > 2 ? class_weights.size() : 1;
    }
};

constexpr auto names_of(LinearMachine::Method /*method*/) {
    return std::to_array<std::string_view>({"dual", "primal", "l1", "crammer_singer"});
}

struct LinearWeights {
    std::vector<double> values{};  ///< (Features + 1) x outputs, with the biases last.
    std::size_t iterations = 0;    ///< The most that an output took.
};

/// By `LinearOps` where that can state the problem and is the faster, and else on the host.
LinearWeights solve(const LinearMachine& machine, Context& context);

}  // namespace lexatlas
