#pragma once

#include <fmt/format.h>

#include <string_view>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/strings.hpp"

// For reading the parts of a tokenizer.json.

namespace lexatlas::subwords {

/// A part that is sound, but that we cannot run. Any other Error means damage.
class UnsupportedPart : public Error {
public:
    UnsupportedPart(std::string_view part, std::string_view name)
        : Error(fmt::format("the {} \"{}\" is not supported", part, printable(name))) {}
};

/// Null if the member is null or missing.
inline const Json* member_of(const Json& part, std::string_view name) {
    const Json* member = part.find(name);
    return member && !member->is_null() ? member : nullptr;
}

inline bool flag_of(const Json& part, std::string_view name, bool otherwise) {
    const Json* member = member_of(part, name);
    return member ? member->flag() : otherwise;
}

/// Far more than any model has.
inline constexpr std::size_t most_token_ids = std::size_t{1} << 24;

inline Index id_below(const Json& id, std::size_t limit) {
    if (id.count() >= limit) throw Error(fmt::format("the id {} is out of range", id.count()));
    return id.count();
}

}  // namespace lexatlas::subwords
