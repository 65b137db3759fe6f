#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/buffer.hpp"
#include "core/file.hpp"
#include "core/json.hpp"

namespace lexatlas {

/// Pretrained weights: the size of a header, the header in JSON, and the tensors' bytes.
class Safetensors {
public:
    /// Checks that every tensor lies within the file, and reads none.
    explicit Safetensors(const Path& path);

    [[nodiscard]] bool has(std::string_view name) const { return header_.find(name) != nullptr; }
    /// What comes before `ending` in the first name that ends so, or nothing.
    [[nodiscard]] std::string prefix_of(std::string_view ending) const;

    /// For as long as this lives. F32 stays in the mapped file if it is aligned there, and F16 and
    /// BF16 are widened.
    std::span<const float> floats(const std::string& name, const std::vector<std::size_t>& shape);

private:
    void read_header();

    Path path_;
    FileBytes file_;
    Json header_;
    std::string_view data_;
    std::deque<Buffer<float>> copies_;
};

}  // namespace lexatlas
