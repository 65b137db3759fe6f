#pragma once

#include "svm/options.hpp"
#include "svm/scorer.hpp"

namespace lexatlas {

struct SmoOptions {
    /// A `Setting` replaces its C and gamma.
    SvmParameters parameters{};
    /// For the types that do not classify: whether to fit probabilities as LIBSVM does.
    bool probability = false;
    std::string source{};  ///< Names the examples in errors.
};

/// One class against one, or with several labels each against the rest. `examples` and `context`
/// must outlive it.
std::unique_ptr<Trainer> make_smo_trainer(const Examples& examples, const SmoOptions& options,
                                          Context& context);

}  // namespace lexatlas
