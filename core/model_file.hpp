#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.hpp"
#include "core/json.hpp"
#include "core/matrix.hpp"
#include "core/output_file.hpp"
#include "core/strings.hpp"

// The container of every model: the safetensors layout, as docs/formats.md describes it.

namespace lexatlas {

/// The latest. A file states the earliest version that has all its parts.
inline constexpr std::size_t model_format_version = 2;

template <class T>
constexpr std::string_view tensor_type() {
    if (std::is_floating_point_v<T>) return sizeof(T) == 8 ? "F64" : "F32";
    if (sizeof(T) == 1) return "U8";
    if (std::is_signed_v<T>) return sizeof(T) == 8 ? "I64" : "I32";
    return sizeof(T) == 8 ? "U64" : "U32";
}

/// Gathers a model's parts. Arrays are not copied, so they must outlive `write`.
class ModelWriter {
public:
    explicit ModelWriter(std::string kind) : kind_(std::move(kind)) {}

    void needs_version(std::size_t version) { version_ = std::max(version_, version); }
    void set(std::string name, Json value) {
        settings_.emplace_back(std::move(name), std::move(value));
    }
    template <std::ranges::contiguous_range Array>
    void add(const std::string& name, const Array& array) {
        using T = std::ranges::range_value_t<Array>;
        tensors_.push_back(
            {.name = name,
             .type = tensor_type<T>(),
             .item_size = sizeof(T),
             .bytes = {reinterpret_cast<const char*>(array.data()), array.size() * sizeof(T)}});
    }
    void add(const std::string& name, const StringList& strings);
    void add(const std::string& name, const SparseMatrix& matrix);
    /// Keeps a matrix that would not outlive `write`.
    void add(const std::string& name, SparseMatrix&& matrix);
    /// Dense rows are stored as sparse ones are.
    void add(const std::string& name, const Matrix& matrix);

    void write(OutputFile& file) const;

private:
    struct Tensor {
        std::string name;
        std::string_view type;
        std::size_t item_size;
        std::string_view bytes;
    };

    std::string kind_;
    std::size_t version_ = 1;
    Json::Object settings_;
    std::vector<Tensor> tensors_;
    std::deque<SparseMatrix> kept_;
};

/// A map's folder stands for the model in it.
Path model_path(const Path& given);

/// A stored model whose checksum and version have been checked.
class ModelReader {
public:
    /// A mapped file opens at once, but must not be written over while the model lives.
    enum class Holding : std::uint8_t { mapped, copied };

    explicit ModelReader(const Path& path, Holding holding = Holding::mapped);

    [[nodiscard]] const Path& path() const { return path_; }
    [[nodiscard]] const std::string& kind() const { return kind_; }
    [[nodiscard]] const Json& settings() const { return settings_; }

    /// An array where it lies, for as long as a copy of `owner` lives.
    template <class T>
    [[nodiscard]] std::span<const T> view(const std::string& name) const {
        const std::string_view bytes = tensor(name, tensor_type<T>(), sizeof(T));
        return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
    }
    [[nodiscard]] const std::shared_ptr<const void>& owner() const { return owner_; }

    template <class T, class Array = std::vector<T>>
    [[nodiscard]] Array array(const std::string& name) const {
        const std::span<const T> items = view<T>(name);
        if constexpr (std::is_floating_point_v<T>) {
            require(std::ranges::all_of(items, [](T value) { return std::isfinite(value); }), name);
        }
        return Array(items.begin(), items.end());
    }
    [[nodiscard]] StringList strings(const std::string& name) const;
    [[nodiscard]] SparseMatrix matrix(const std::string& name) const;

    /// Refuses the model unless its parts fit together.
    void require(bool consistent, std::string_view part) const;

private:
    [[nodiscard]] std::string_view tensor(const std::string& name, std::string_view type,
                                          std::size_t item_size) const;

    Path path_;
    std::shared_ptr<const void> owner_;
    std::string_view data_;
    Json header_;
    std::string kind_;
    Json settings_;
};

}  // namespace lexatlas
