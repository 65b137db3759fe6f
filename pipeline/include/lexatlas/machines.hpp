#pragma once

#include "lexatlas/documents.hpp"
#include "lexatlas/settings.hpp"

// The solvers alone, for those who want the coefficients: nothing is held out, scaled or chosen.
// The documents are vectors. Their weights are factors on the cost, and 0 leaves one out.

namespace lexatlas {

/// What is to be learnt for each vector: a class, a value, or for a one-class machine neither.
struct Outcomes {
    std::size_t class_count = 0;
    std::vector<std::uint32_t> classes{};
    std::vector<double> values{};
};

struct KernelSvmSettings {
    std::string type = "c_svc";  ///< Or nu_svc, one_class, epsilon_svr or nu_svr.
    /// Or linear, polynomial, sigmoid or precomputed. For that a row is its number from 1, and then
    /// its values against all rows.
    std::string kernel = "rbf";
    int degree = 3;
    double gamma = 1;
    double coef0 = 0;
    double cost = 1;
    double nu = 0.5;
    double epsilon = 0.1;
    double tolerance = 1e-3;
    std::size_t max_iterations = 0;  ///< 0: so many that only a stall reaches it.
    bool probability = false;        ///< For classes.
    /// How many processes share the free memory, and the bytes of kernel values that this one may
    /// hold whatever its share.
    std::size_t processes = 1;
    std::size_t least_cache = 0;
};

/// In LIBSVM's layout. Pairs of classes are in the order (0, 1), (0, 2), ..., (1, 2), ..., and a
/// positive decision speaks for the first. Without classes there is one pair, of all and none.
struct KernelSvm {
    std::vector<std::uint32_t> support{};       ///< The support vectors' places, class by class.
    std::vector<std::uint32_t> class_starts{};  ///< Within those. One more than there are classes.
    std::vector<double> coefficients{};         ///< Support vectors x (classes - 1).
    // Per pair.
    std::vector<double> biases{};
    std::vector<double> slopes{};   ///< P(first | f) = 1 / (1 + exp(slope f + offset)),
    std::vector<double> offsets{};  ///< where probabilities were fitted.
    std::vector<std::uint64_t> iterations{};
    bool converged = true;
};

struct LinearSvmSettings {
    /// Or primal, which is Newton's; l1, for that penalty; or crammer_singer.
    std::string method = "dual";
    bool squared = true;  ///< Of the loss. Only the dual method has a choice.
    double cost = 1;
    /// Empty, or per class a factor on the cost. With over two, only in its contest with the rest.
    std::vector<double> class_weights{};
    double epsilon = 0;
    /// The value of a further feature, whose weight gives the bias. 0: no bias.
    double constant = 1;
    double tolerance = 1e-4;
    std::size_t max_iterations = 1000;
};

struct LinearSvm {
    /// (Features + 1) x outputs, with the biases last. Of two classes, only the second has one.
    std::vector<double> weights{};
    std::size_t iterations = 0;
};

[[gnu::visibility("default")]] KernelSvm fit_kernel_svm(const Documents& documents,
                                                        const Outcomes& outcomes,
                                                        const KernelSvmSettings& settings = {},
                                                        const RunSettings& run = {});

/// Documents x pairs.
[[gnu::visibility("default")]] std::vector<double> kernel_decisions(
    const KernelSvm& svm, const Documents& support_vectors, const Documents& documents,
    const KernelSvmSettings& settings, const RunSettings& run = {});

/// Documents x classes, from their decisions.
[[gnu::visibility("default")]] std::vector<double> class_probabilities(
    const KernelSvm& svm, std::span<const double> decisions, const RunSettings& run = {});

[[gnu::visibility("default")]] LinearSvm fit_linear_svm(const Documents& documents,
                                                        const Outcomes& outcomes,
                                                        const LinearSvmSettings& settings = {},
                                                        const RunSettings& run = {});

}  // namespace lexatlas
