#include "features/encoder/safetensors.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cstring>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/strings.hpp"

namespace lexatlas {
namespace {

struct TensorEntry {
    std::string type;
    std::vector<std::size_t> shape{};
    std::size_t first = 0;
    std::size_t last = 0;
};

TensorEntry tensor_entry(const Json& entry) {
    const Json::Array& range = entry["data_offsets"].items();
    if (range.size() != 2 || range[0].count() > range[1].count()) throw Error("wrong offsets");
    TensorEntry tensor{
        .type = entry["dtype"].text(), .first = range[0].count(), .last = range[1].count()};
    for (const Json& size : entry["shape"].items()) tensor.shape.push_back(size.count());
    return tensor;
}

float from_bfloat16(std::uint32_t bits) {
    return std::bit_cast<float>(bits << 16);
}

float from_float16(std::uint32_t bits) {
    const std::uint32_t shifted = (bits & 0x7FFF) << 13;
    // The product mends the exponent's bias, and makes subnormal numbers normal.
    const float size = (bits & 0x7C00) == 0x7C00 ? std::bit_cast<float>(shifted | 0x7F800000)
                                                 : std::bit_cast<float>(shifted) * 0x1p112F;
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(size) | (bits & 0x8000) << 16);
}

template <float (*Widen)(std::uint32_t)>
void widen_halves(std::string_view bytes, std::span<float> values) {
    parallel_for(values.size(), [=](std::size_t i) {
        std::uint16_t bits = 0;
        std::memcpy(&bits, bytes.data() + i * sizeof bits, sizeof bits);
        values[i] = Widen(bits);
    });
}

}  // namespace

Safetensors::Safetensors(const Path& path) : path_(path), file_(path) {
    try {
        read_header();
    } catch (const Error& error) {
        throw Error(
            fmt::format("{}: the weights are truncated or damaged ({}); delete the file and fetch "
                        "it again",
                        path.string(), error.what()));
    }
}

void Safetensors::read_header() {
    const std::string_view bytes = file_.view();
    std::uint64_t size = 0;
    if (bytes.size() >= sizeof size) std::memcpy(&size, bytes.data(), sizeof size);
    if (size == 0 || size > bytes.size() - sizeof size) throw Error("no safetensors header");
    header_ = Json::parse(bytes.substr(sizeof size, size));
    data_ = bytes.substr(sizeof size + size);

    std::size_t end = 0;
    for (const auto& [name, entry] : header_.members()) {
        if (name != "__metadata__") end = std::max(end, tensor_entry(entry).last);
    }
    if (end > data_.size()) throw Error(counted(end - data_.size(), "byte") + " missing");
}

std::string Safetensors::prefix_of(std::string_view ending) const {
    for (const auto& [name, entry] : header_.members()) {
        if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
    }
    return {};
}

std::span<const float> Safetensors::floats(const std::string& name,
                                           const std::vector<std::size_t>& shape) {
    const auto misfit = [&](std::string_view what) {
        return Error(
            fmt::format("{}: the tensor {} {}; take the weights and config.json from the "
                        "same model",
                        path_.string(), printable(name, 100), what));
    };
    if (!has(name)) throw misfit("is missing");
    const TensorEntry tensor = tensor_entry(header_[name]);
    if (tensor.type != "F32" && tensor.type != "F16" && tensor.type != "BF16") {
        throw Error(
            fmt::format("{}: the tensor {} is of type {}; save the model as F32, F16 or BF16",
                        path_.string(), printable(name, 100), printable(tensor.type)));
    }
    if (tensor.shape != shape) {
        throw misfit(fmt::format("is {}, not {}",
                                 printable(fmt::to_string(fmt::join(tensor.shape, " x "))),
                                 fmt::join(shape, " x ")));
    }
    std::size_t count = 1;
    for (const std::size_t size : shape) count *= size;
    const std::string_view bytes = data_.substr(tensor.first, tensor.last - tensor.first);
    if (bytes.size() != count * (tensor.type == "F32" ? 4 : 2)) {
        throw misfit("has the wrong number of bytes");
    }

    const bool is_aligned = reinterpret_cast<std::uintptr_t>(bytes.data()) % alignof(float) == 0;
    if (tensor.type == "F32" && is_aligned) {
        return {reinterpret_cast<const float*>(bytes.data()), count};
    }
    Buffer<float>& copy = copies_.emplace_back(count);
    if (tensor.type == "F16") {
        widen_halves<from_float16>(bytes, copy);
    } else if (tensor.type == "BF16") {
        widen_halves<from_bfloat16>(bytes, copy);
    } else {
        std::memcpy(copy.data(), bytes.data(), bytes.size());
    }
    return copy;
}

}  // namespace lexatlas
