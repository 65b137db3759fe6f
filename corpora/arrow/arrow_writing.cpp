#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/writer.h>
#include <arrow/table.h>
#include <parquet/arrow/writer.h>

#include <charconv>
#include <cmath>

#include "core/dates.hpp"
#include "corpora/arrow/arrow_calls.hpp"

namespace lexatlas {
namespace {

/// `value_of(row)` is asked only for cells that are not empty.
template <class Builder, class ValueOf>
std::shared_ptr<arrow::Array> build(Builder builder, const StringList& cells,
                                    const ValueOf& value_of) {
    for (std::size_t row = 0; row < cells.size(); ++row)
        check(cells[row].empty() ? builder.AppendNull() : builder.Append(value_of(row)));
    return checked(builder.Finish());
}

std::shared_ptr<arrow::Array> array_of(const TableColumn& column) {
    const StringList& cells = column.cells;
    const auto times =
        column.type >= CellType::date ? parse_times(cells) : std::vector<std::optional<Time>>();
    const auto text = [&](std::size_t row) { return cells[row]; };
    switch (column.type) {
        case CellType::integer:
            return build(arrow::Int64Builder(), cells, [&](std::size_t row) {
                std::int64_t value = 0;
                std::from_chars(std::to_address(cells[row].begin()),
                                std::to_address(cells[row].end()), value);
                return value;
            });
        case CellType::real:
            return build(arrow::DoubleBuilder(), cells,
                         [&](std::size_t row) { return parse_number(cells[row]).value_or(NAN); });
        case CellType::date:
            return build(arrow::Date32Builder(), cells, [&](std::size_t row) {
                return static_cast<std::int32_t>(times[row].value_or(0) / seconds_per_day);
            });
        case CellType::date_time:
            return build(arrow::TimestampBuilder(arrow::timestamp(arrow::TimeUnit::MILLI),
                                                 arrow::default_memory_pool()),
                         cells, [&](std::size_t row) { return 1000 * times[row].value_or(0); });
        default:
            return cells.bytes.size() < INT32_MAX ? build(arrow::StringBuilder(), cells, text)
                                                  : build(arrow::LargeStringBuilder(), cells, text);
    }
}

}  // namespace

void write_arrow_table(const HeldTable& table, bool parquet,
                       const std::function<void(std::string_view)>& sink) {
    constexpr std::int64_t group_rows = 1 << 16;
    arrow::FieldVector fields;
    arrow::ArrayVector arrays;
    for (const TableColumn& column : table)
        fields.push_back(arrow::field(column.name, arrays.emplace_back(array_of(column))->type()));
    const auto whole = arrow::Table::Make(arrow::schema(fields), arrays);
    const auto bytes = checked(arrow::io::BufferOutputStream::Create());
    if (parquet) {
        check(parquet::arrow::WriteTable(
            *whole, arrow::default_memory_pool(), bytes, group_rows,
            parquet::WriterProperties::Builder().compression(arrow::Compression::SNAPPY)->build()));
    } else {
        const auto writer = checked(arrow::ipc::MakeFileWriter(bytes, whole->schema()));
        check(writer->WriteTable(*whole, group_rows));
        check(writer->Close());
    }
    sink(std::string_view(*checked(bytes->Finish())));
}

}  // namespace lexatlas
