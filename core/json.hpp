#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace lexatlas {

/// A small JSON document, such as a report or a model's settings. Objects keep their order, and
/// asking for the wrong type or a missing member throws.
class Json {
public:
    using Array = std::vector<Json>;
    using Object = std::vector<std::pair<std::string, Json>>;

    // NOLINTBEGIN(*-explicit-constructor): values are written in place, as in JSON itself.
    Json() = default;
    template <std::same_as<bool> Flag>
    Json(Flag flag) : value_(flag) {}
    template <std::integral Integer>
        requires(!std::same_as<Integer, bool>)
    Json(Integer number) : value_(static_cast<std::int64_t>(number)) {}
    Json(double number) : value_(number) {}
    Json(const char* text) : value_(std::string(text)) {}
    Json(std::string_view text) : value_(std::string(text)) {}
    Json(std::string text) : value_(std::move(text)) {}
    Json(Array items) : value_(std::move(items)) {}
    Json(Object members) : value_(std::move(members)) {}
    template <class T>
    Json(const std::vector<T>& items) : value_(Array(items.begin(), items.end())) {}
    template <class T>
    Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
    // NOLINTEND(*-explicit-constructor)

    static Json parse(std::string_view text);
    /// On one line. Numbers that are not finite become null.
    [[nodiscard]] std::string dump() const;
    [[nodiscard]] std::string pretty() const;

    [[nodiscard]] bool is_null() const { return value_.index() == 0; }
    [[nodiscard]] bool flag() const;
    [[nodiscard]] double number() const;
    [[nodiscard]] std::size_t count() const;
    [[nodiscard]] const std::string& text() const;
    [[nodiscard]] const Array& items() const;
    [[nodiscard]] const Object& members() const;
    [[nodiscard]] const Json* find(std::string_view name) const;
    const Json& operator[](std::string_view name) const;

private:
    template <class T>
    const T& as(const char* expected) const;
    template <class Writer>
    void write(Writer& writer) const;

    std::variant<std::monostate, bool, std::int64_t, double, std::string, Array, Object> value_;
};

/// `text` as a JSON string, quotes included.
std::string json_string(std::string_view text);

/// One value of a record. `path` joins the names that lead to it with dots; the items of a list
/// share the list's path. Numbers are as written, and null is empty.
struct JsonField {
    std::string path;
    std::string_view value;
};

/// Parses records in bulk, without building a tree.
class JsonRecordParser {
public:
    static constexpr std::size_t max_depth = 128;

    /// The fields of one object, valid until the next call. Throws if it is anything else.
    const std::vector<JsonField>& parse(std::string_view record);

private:
    std::string scratch_;
    std::vector<JsonField> fields_;
};

}  // namespace lexatlas
