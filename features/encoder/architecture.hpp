#pragma once

#include <cstdint>

#include "compute/ops/encoder_ops.hpp"
#include "core/file.hpp"
#include "core/json.hpp"

namespace lexatlas {

/// What a config.json of the `transformers` package says of an encoder.
struct Architecture {
    enum class Family : std::uint8_t { bert, distilbert, mpnet };

    Family family = Family::bert;
    std::size_t width = 0;
    std::size_t inner_width = 0;
    std::size_t heads = 0;
    std::size_t layers = 0;
    std::size_t vocabulary = 0;
    std::size_t token_types = 0;
    std::size_t positions = 0;
    std::size_t first_position = 0;  ///< RoBERTa and MPNet keep the rows before it for padding.
    float epsilon = 0;

    [[nodiscard]] std::size_t longest_window() const { return positions - first_position; }
};

/// Throws if it is one that we cannot run.
Architecture read_architecture(const Json& config);

/// From a safetensors file. The window is at most the architecture's longest.
Transformer read_transformer(const Architecture& architecture, const Path& weights_file,
                             std::size_t window, Pooling pooling);

}  // namespace lexatlas
