#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.hpp"

namespace lexatlas::test {

/// A random BERT in sentence-transformers' layout: width 64, 2 heads, 2 layers, a window of 32 and
/// mean pooling. Its tokens are single small letters, digits and punctuation marks, so a text has
/// one for each character but its spaces.
void write_tiny_encoder(const Path& folder, std::uint64_t seed = 1);

struct TinyTensor {
    std::vector<std::size_t> shape;
    std::vector<float> values;
};
using TinyTensors = std::map<std::string, TinyTensor>;

/// The weights that `write_tiny_encoder` writes. F16 and BF16 hold each of them exactly.
TinyTensors tiny_encoder_tensors(std::uint64_t seed = 1);

/// `type` is F32, F16 or BF16. The data start `misalignment` bytes after a multiple of 8.
void write_safetensors(const Path& file, const TinyTensors& tensors, std::string_view type = "F32",
                       std::size_t misalignment = 0);

}  // namespace lexatlas::test
