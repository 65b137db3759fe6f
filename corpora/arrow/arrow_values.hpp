#pragma once

#include <arrow/type_fwd.h>

#include <span>

#include "core/strings.hpp"

namespace lexatlas {

/// A field that has no parts. `steps` lead to it through its column's structs.
struct ArrowLeaf {
    std::string path{};
    int column = 0;
    std::vector<int> steps{};
};

std::vector<ArrowLeaf> leaves_of(const arrow::Schema& schema);

/// As `ArrowRows::gather`.
bool gather_values(const arrow::Array& array, std::int64_t row, std::span<const int> steps,
                   StringList& values);

}  // namespace lexatlas
