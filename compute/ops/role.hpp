#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace lexatlas {

/// The work that an accelerator may decline, for want of code or of a library. The CPU then does
/// it. Every device does all other work.
enum class Role : std::uint8_t {
    sparse_linear,
    dense_linear,
    dense_algebra,
    kernel_products,
    sparse_neighbours,
    dense_neighbours,
    encoding
};

/// For messages.
constexpr auto names_of(Role /*role*/) {
    return std::to_array<std::string_view>(
        {"linear SVMs on sparse rows", "linear SVMs on dense rows", "LS-SVM and LP-SVM",
         "the predictions of LS-SVM and LP-SVM", "neighbours among sparse rows",
         "neighbours among dense rows", "sentence encoders"});
}

/// The answer of a device that is asked for what it has declined.
[[noreturn]] inline void decline(Role role) {
    throw DeviceError("this device has no code for " +
                      std::string(names_of(role).at(static_cast<std::size_t>(role))));
}

class Roles {
public:
    constexpr Roles() = default;
    constexpr Roles(std::initializer_list<Role> roles) {
        for (const Role role : roles) add(role);
    }

    constexpr void add(Role role) { bits_ |= 1U << static_cast<unsigned>(role); }
    [[nodiscard]] std::vector<Role> list() const {
        std::vector<Role> roles;
        for (unsigned bit = 0; bits_ >> bit != 0; ++bit) {
            if ((bits_ >> bit & 1U) != 0) roles.push_back(static_cast<Role>(bit));
        }
        return roles;
    }

private:
    unsigned bits_ = 0;
};

}  // namespace lexatlas
