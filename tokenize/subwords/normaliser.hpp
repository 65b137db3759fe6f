#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.hpp"

namespace lexatlas::subwords {

/// The "normalizer" of a tokenizer.json: steps that each rewrite the text.
class Normaliser {
public:
    /// Null for none.
    explicit Normaliser(const Json* part);

    [[nodiscard]] std::string operator()(std::string_view text) const;

private:
    void add_steps(const Json& part);

    /// Each writes to an empty string.
    std::vector<std::function<void(std::string_view, std::string&)>> steps_;
};

}  // namespace lexatlas::subwords
