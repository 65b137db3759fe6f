#include "apps/python/bindings/arrow_texts.hpp"

#include <array>
#include <cstring>

namespace lexatlas {
namespace {

// The layouts that https://arrow.apache.org/docs/format/CDataInterface.html fixes.

struct ArrowSchema {
    const char* format;
    const char* name;
    const char* metadata;
    std::int64_t flags;
    std::int64_t n_children;
    ArrowSchema** children;
    ArrowSchema* dictionary;
    void (*release)(ArrowSchema*);
    void* private_data;
};

struct ArrowArray {
    std::int64_t length;
    std::int64_t null_count;
    std::int64_t offset;
    std::int64_t n_buffers;
    std::int64_t n_children;
    const void** buffers;
    ArrowArray** children;
    ArrowArray* dictionary;
    void (*release)(ArrowArray*);
    void* private_data;
};

struct ArrowArrayStream {
    int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
    int (*get_next)(ArrowArrayStream*, ArrowArray*);
    const char* (*get_last_error)(ArrowArrayStream*);
    void (*release)(ArrowArrayStream*);
    void* private_data;
};

using TextAt = std::string_view (*)(const ArrowArray&, std::int64_t);

template <class T>
const T* buffer_of(const ArrowArray& chunk, std::int64_t number) {
    return static_cast<const T*>(chunk.buffers[number]);
}

template <class Offset>
std::string_view text_by_offsets(const ArrowArray& chunk, std::int64_t row) {
    const auto* offsets = buffer_of<Offset>(chunk, 1);
    return {buffer_of<char>(chunk, 2) + offsets[row], buffer_of<char>(chunk, 2) + offsets[row + 1]};
}

/// A view is a length and up to 12 bytes, or a length, a prefix, a buffer and a place in that.
std::string_view text_by_view(const ArrowArray& chunk, std::int64_t row) {
    std::array<std::int32_t, 4> parts{};
    const char* view = buffer_of<char>(chunk, 1) + row * sizeof parts;
    std::memcpy(parts.data(), view, sizeof parts);
    const auto [length, prefix, buffer, place] = parts;
    const char* bytes = length <= 12 ? view + 4 : buffer_of<char>(chunk, 2 + buffer) + place;
    return {bytes, static_cast<std::size_t>(length)};
}

/// Null for any other type.
TextAt layout_of(const ArrowSchema& schema) {
    const std::string_view format = schema.format;
    if (format == "u" || format == "z") return text_by_offsets<std::int32_t>;
    if (format == "U" || format == "Z") return text_by_offsets<std::int64_t>;
    return format == "vu" || format == "vz" ? text_by_view : nullptr;
}

void append_texts(const ArrowArray& chunk, TextAt text_at, std::vector<std::string_view>& views) {
    const auto* valid = buffer_of<std::uint8_t>(chunk, 0);
    for (std::int64_t row = chunk.offset; row < chunk.offset + chunk.length; ++row) {
        const bool null = valid != nullptr && (valid[row / 8] >> (row % 8) & 1) == 0;
        views.push_back(null ? std::string_view() : text_at(chunk, row));
    }
}

/// Empty, until a producer fills it.
template <class Part>
std::shared_ptr<Part> to_be_released() {
    return std::shared_ptr<Part>(new Part{}, [](Part* part) {
        if (part->release) part->release(part);
        delete part;
    });
}

template <class Part>
Part& inside(nb::handle capsule, const char* name) {
    void* part = PyCapsule_GetPointer(capsule.ptr(), name);
    if (!part) throw nb::python_error();
    return *static_cast<Part*>(part);
}

}  // namespace

std::optional<ArrowTexts> ArrowTexts::of(nb::handle column) {
    ArrowTexts texts;
    if (!nb::hasattr(column, "__arrow_c_stream__")) {
        const nb::object capsules = column.attr("__arrow_c_array__")();
        const TextAt text_at = layout_of(inside<ArrowSchema>(capsules[0], "arrow_schema"));
        if (!text_at) return std::nullopt;
        const auto chunk = to_be_released<ArrowArray>();
        *chunk = std::exchange(inside<ArrowArray>(capsules[1], "arrow_array"), {});
        append_texts(*chunk, text_at, texts.views_);
        texts.chunks_.push_back(chunk);
        return texts;
    }
    const nb::object capsule = column.attr("__arrow_c_stream__")();
    auto& stream = inside<ArrowArrayStream>(capsule, "arrow_array_stream");
    const auto check = [&](int status) {
        if (status == 0) return;
        const char* reason = stream.get_last_error(&stream);
        throw std::runtime_error(std::string("cannot read the column: ") +
                                 (reason ? reason : "its library gives no reason"));
    };
    const auto schema = to_be_released<ArrowSchema>();
    check(stream.get_schema(&stream, schema.get()));
    const TextAt text_at = layout_of(*schema);
    if (!text_at) return std::nullopt;
    for (;;) {
        const auto chunk = to_be_released<ArrowArray>();
        check(stream.get_next(&stream, chunk.get()));
        if (!chunk->release) return texts;
        append_texts(*chunk, text_at, texts.views_);
        texts.chunks_.push_back(chunk);
    }
}

}  // namespace lexatlas
