#pragma once

#include "svm/lssvm/least_squares.hpp"
#include "svm/scorer.hpp"

// Trainers for the two solvers that take any kernel. A `Setting` replaces the kernel's gamma.
// `examples` and `context` must outlive them.

namespace lexatlas {

struct KernelTraining {
    Kernel kernel{};
    std::optional<Method> method{};
    std::optional<double> tolerance{};
};

/// Given all the examples to hold out, it leaves out one at a time, which needs
/// `direct_method_fits`.
std::unique_ptr<Trainer> make_least_squares_trainer(const Examples& examples,
                                                    const KernelTraining& options,
                                                    Context& context);

std::unique_ptr<Trainer> make_lp_trainer(const Examples& examples, const KernelTraining& options,
                                         Context& context);

}  // namespace lexatlas
