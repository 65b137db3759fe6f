#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "compute/ops/kernel_ops.hpp"

namespace lexatlas {

/// In the order of LIBSVM's -s, and with its names.
enum class SvmType : std::uint8_t { c_svc, nu_svc, one_class, epsilon_svr, nu_svr };

constexpr auto names_of(SvmType /*type*/) {
    return std::to_array<std::string_view>(
        {"c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr"});
}

constexpr bool classifies(SvmType type) {
    return type == SvmType::c_svc || type == SvmType::nu_svc;
}

constexpr bool regresses(SvmType type) {
    return type == SvmType::epsilon_svr || type == SvmType::nu_svr;
}

constexpr bool takes_nu(SvmType type) {
    return type != SvmType::c_svc && type != SvmType::epsilon_svr;
}

constexpr bool takes_cost(SvmType type) {
    return type == SvmType::c_svc || regresses(type);
}

struct SvmParameters {
    SvmType type = SvmType::c_svc;
    Kernel kernel{};
    double cost = 1;  ///< C
    double nu = 0.5;
    double epsilon = 0.1;  ///< The error that epsilon-SVR ignores.
    double tolerance = 1e-3;
    /// Per class: a factor on C. Empty: all 1.
    std::vector<double> class_weights{};
    /// Steps of SMO for each decision function. 0: so many that only a stall reaches it.
    std::size_t max_iterations = 0;

    [[nodiscard]] double cost_of(std::size_t class_number) const {
        return class_weights.empty() ? cost : cost * class_weights[class_number];
    }
};

}  // namespace lexatlas
