#include "corpora/arrow/arrow_values.hpp"

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/scalar.h>
#include <fmt/format.h>

#include <cmath>

#include "core/dates.hpp"
#include "corpora/arrow/arrow_calls.hpp"

namespace lexatlas {
namespace {

using arrow::Type;

template <class To, class From>
const To& as(const From& value) {
    return static_cast<const To&>(value);
}

bool holds_items(Type::type type) {
    return type == Type::LIST || type == Type::LARGE_LIST || type == Type::FIXED_SIZE_LIST ||
           type == Type::MAP;
}

void add_leaves(const arrow::DataType& type, const ArrowLeaf& leaf,
                std::vector<ArrowLeaf>& leaves) {
    if (holds_items(type.id())) {
        add_leaves(*type.field(0)->type(), leaf, leaves);
    } else if (type.id() == Type::EXTENSION) {
        add_leaves(*as<arrow::ExtensionType>(type).storage_type(), leaf, leaves);
    } else if (type.id() == Type::DICTIONARY) {
        add_leaves(*as<arrow::DictionaryType>(type).value_type(), leaf, leaves);
    } else if (type.id() == Type::STRUCT) {
        for (int i = 0; i < type.num_fields(); ++i) {
            ArrowLeaf part = leaf;
            part.path += "." + type.field(i)->name();
            part.steps.push_back(i);
            add_leaves(*type.field(i)->type(), part, leaves);
        }
    } else {
        leaves.push_back(leaf);
    }
}

template <class List>
bool gather_items(const arrow::Array& array, std::int64_t row, std::span<const int> steps,
                  StringList& values) {
    const List& list = as<List>(array);
    for (std::int64_t i = 0; i < list.value_length(row); ++i)
        gather_values(*list.values(), list.value_offset(row) + i, steps, values);
    return true;
}

/// In UTC, and with a fraction only where there is one.
std::string shown_time(const arrow::TimestampArray& array, std::int64_t row) {
    const int digits = 3 * as<arrow::TimestampType>(*array.type()).unit();
    const auto per_second = static_cast<std::int64_t>(std::llround(std::pow(10, digits)));
    const std::int64_t fraction = (array.Value(row) % per_second + per_second) % per_second;
    const Time time =
        array.Value(row) / per_second - (array.Value(row) < 0 && fraction > 0 ? 1 : 0);
    return format_time(time, "%F %T") +
           (fraction > 0 ? fmt::format(".{:0{}}", fraction, digits) : "");
}

/// pandas writes a missing number as NaN.
template <class Array>
std::string shown_real(const arrow::Array& array, std::int64_t row) {
    const auto value = as<Array>(array).Value(row);
    return std::isnan(value) ? "" : fmt::format("{}", value);
}

std::string shown_value(const arrow::Array& array, std::int64_t row) {
    switch (array.type_id()) {
        case Type::INT32: return fmt::to_string(as<arrow::Int32Array>(array).Value(row));
        case Type::INT64: return fmt::to_string(as<arrow::Int64Array>(array).Value(row));
        case Type::FLOAT: return shown_real<arrow::FloatArray>(array, row);
        case Type::DOUBLE: return shown_real<arrow::DoubleArray>(array, row);
        case Type::TIMESTAMP: return shown_time(as<arrow::TimestampArray>(array), row);
        default: return checked(array.GetScalar(row))->ToString();
    }
}

}  // namespace

std::vector<ArrowLeaf> leaves_of(const arrow::Schema& schema) {
    std::vector<ArrowLeaf> leaves;
    for (int column = 0; const auto& field : schema.fields())
        add_leaves(*field->type(), {.path = field->name(), .column = column++}, leaves);
    return leaves;
}

bool gather_values(const arrow::Array& array, std::int64_t row, std::span<const int> steps,
                   StringList& values) {
    if (array.IsNull(row)) return false;
    switch (array.type_id()) {
        case Type::STRING:
        case Type::BINARY:
            values.push_back(as<arrow::BinaryArray>(array).GetView(row));
            return false;
        case Type::LARGE_STRING:
        case Type::LARGE_BINARY:
            values.push_back(as<arrow::LargeBinaryArray>(array).GetView(row));
            return false;
        case Type::STRING_VIEW:
        case Type::BINARY_VIEW:
            values.push_back(as<arrow::BinaryViewArray>(array).GetView(row));
            return false;
        case Type::LIST:
        case Type::MAP: return gather_items<arrow::ListArray>(array, row, steps, values);
        case Type::LARGE_LIST:
            return gather_items<arrow::LargeListArray>(array, row, steps, values);
        case Type::FIXED_SIZE_LIST:
            return gather_items<arrow::FixedSizeListArray>(array, row, steps, values);
        case Type::STRUCT:
            return gather_values(*as<arrow::StructArray>(array).field(steps.front()), row,
                                 steps.subspan(1), values);
        case Type::EXTENSION:
            return gather_values(*as<arrow::ExtensionArray>(array).storage(), row, steps, values);
        case Type::DICTIONARY: {
            // `dictionary()` would make its array on first use, which threads must not do together.
            const auto& coded = as<arrow::DictionaryArray>(array);
            return gather_values(*arrow::MakeArray(coded.data()->dictionary),
                                 coded.GetValueIndex(row), steps, values);
        }
        default: values.push_back(shown_value(array, row)); return false;
    }
}

}  // namespace lexatlas
