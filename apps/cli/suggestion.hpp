#pragma once

#include <span>
#include <string>

namespace lexatlas::cli {

/// "did you mean X?" for the known word that `typed` most likely stands for, or else `otherwise`.
std::string suggestion(std::string_view typed, std::span<const std::string> known,
                       std::string_view otherwise);

}  // namespace lexatlas::cli
