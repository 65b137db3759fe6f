#pragma once

#include "som/describe/topic.hpp"

namespace lexatlas {

/// Whether a topic's texts have so little in common that no label can stand for them. `scores` are
/// its terms', and `vectors` the witnesses'.
bool is_mixed(const Topic& topic, const Topic& collection, const SparseRow& scores,
              const Matrix& vectors);

}  // namespace lexatlas
