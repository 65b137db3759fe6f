#pragma once

#include "core/error.hpp"
#include "core/json.hpp"

// An object that a stranger sent. Its tree can be 20 times the size of its text, so it is counted
// as it is read.

namespace lexatlas {

struct MemberRules {
    std::size_t most_items = SIZE_MAX;   ///< In a member that is a list.
    std::size_t most_values = SIZE_MAX;  ///< In all.
    /// A list of records, whose numbers become strings as written, as in a `JsonField`.
    std::optional<std::string_view> records{};
};

/// Thrown at the first value that is one too many.
class TooMuchJson : public Error {
public:
    using Error::Error;
};

/// The same, where it is for `most_items`.
class TooManyItems : public TooMuchJson {
public:
    using TooMuchJson::TooMuchJson;
};

/// Throws unless `text` is an object within the rules.
Json::Object parse_members(std::string text, const MemberRules& rules);

}  // namespace lexatlas
