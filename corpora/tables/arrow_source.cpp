#include <fmt/format.h>

#include <algorithm>

#include "core/modules.hpp"
#include "corpora/arrow/arrow_module.hpp"
#include "corpora/io/limits.hpp"
#include "corpora/io/text.hpp"
#include "corpora/labels.hpp"
#include "corpora/tables/binary_tables.hpp"
#include "corpora/tables/fields.hpp"

namespace lexatlas {
namespace {

using FieldNumbers = std::vector<std::size_t>;

/// Turns rows into documents. Each chunk has its own copy.
struct ArrowParser {
    FieldNumbers text;
    FieldNumbers kept;
    FieldNumbers id;  ///< One or none.
    FieldNumbers labels;
    LabelReader label_reader;
    StringList values{};
    std::string joined{};

    ParsedChunk parse(const ArrowRows& rows) {
        ParsedChunk chunk;
        for (std::size_t row = 0; row < rows.size(); ++row, ++chunk.lines) {
            try {
                add_row(rows, row, chunk);
            } catch (const Error& error) {
                ++chunk.records;
                chunk.trouble.bad_records.add(
                    {.count = 1, .line = row + 1, .reason = error.what()});
            }
        }
        return chunk;
    }

    void add_row(const ArrowRows& rows, std::size_t row, ParsedChunk& chunk) {
        const auto join = [&](std::span<const std::size_t> fields,
                              char separator) -> std::string_view {
            values.clear();
            for (const std::size_t field : fields) rows.gather(field, row, values);
            if (values.size() == 1 && is_ascii(values.bytes)) return values.bytes;
            joined.clear();
            for (std::size_t i = 0; i < values.size(); ++i)
                joined.append(i > 0 ? 1 : 0, separator) += values[i];
            chunk.trouble.bad_bytes.add({.count = repair_utf8(joined), .line = row + 1});
            return joined;
        };
        for (const std::size_t field : labels) {
            values.clear();
            const bool is_list = rows.gather(field, row, values);
            label_reader.add(values, is_list);
        }
        const std::string_view label = label_reader.take();
        chunk.documents.texts.push_back(join(text, '\n'));
        // A dictionary lets any number of rows share one long text.
        if (chunk.documents.texts.bytes.size() + chunk.documents.records.kept.bytes.size() >
            max_record_bytes / 2)
            throw std::length_error("a few rows unpack to more than " +
                                    format_bytes(max_record_bytes / 2));
        for (const std::size_t& field : kept)
            chunk.documents.records.kept.push_back(join({&field, 1}, ';'));
        chunk.end_document(join(id, ';'), label);
    }
};

/// Arrow reports some faults by exceptions of its own.
template <class Step>
auto naming_the_file(const std::string& name, const Step& step) {
    try {
        return step();
    } catch (const std::exception& error) {
        throw FileError(
            name,
            fmt::format("cannot be read as Parquet or Arrow ({})", printable(error.what(), 200)),
            "fetch it again, or write it in smaller batches");
    }
}

class ArrowSource final : public Source {
public:
    ArrowSource(WholeFile file, Reading& reading)
        : file_(std::move(file)), reading_(reading), table_(open_table()), parser_(choose()) {
        reading.stored_bytes_read -= std::min(reading.stored_bytes_read, file_.bytes.size());
    }

    [[nodiscard]] std::string name() const override { return file_.name; }
    [[nodiscard]] bool has_fields() const override { return true; }

    Chunk next() override {
        const auto rows = naming_the_file(file_.name, [&] { return table_->next(); });
        if (table_->bytes_read() > std::max(max_record_bytes, max_expansion * file_.bytes.size())) {
            throw FileError(file_.name, fmt::format("it expands more than {} times", max_expansion),
                            "if that is intended, write it as JSON Lines");
        }
        const auto done = static_cast<std::size_t>(std::clamp(table_->share_read(), 0.0, 1.0) *
                                                   static_cast<double>(file_.bytes.size()));
        reading_.stored_bytes_read += done - std::exchange(bytes_done_, done);
        if (!rows) return {};
        return [file = file_, rows, parser = parser_]() mutable {
            return naming_the_file(file.name, [&] { return parser.parse(*rows); });
        };
    }

private:
    [[nodiscard]] std::shared_ptr<ArrowTable> open_table() const {
        const ArrowModule& arrow = arrow_module(file_.name);
        const std::size_t memory = std::max(max_sheet_bytes, 20 * file_.bytes.size());
        return naming_the_file(file_.name, [&] { return arrow.open(file_.bytes, memory); });
    }

    ArrowParser choose() {
        std::vector<std::string> names = table_->fields();
        for (std::string& name : names) repair_utf8(name);
        const FieldChoice choice = choose_fields(names, file_.name, reading_);
        FieldNumbers all;
        const auto numbers = [&](std::span<const std::string> fields) {
            FieldNumbers found;
            for (const std::string& field : fields) {
                if (!field.empty())
                    all.push_back(
                        found.emplace_back(std::ranges::find(names, field) - names.begin()));
            }
            return found;
        };
        ArrowParser parser{.text = numbers(choice.text),
                           .kept = numbers(choice.kept),
                           .id = numbers({&choice.id, 1}),
                           .labels = numbers(choice.labels),
                           .label_reader = {choice.flag_names, reading_}};
        naming_the_file(file_.name, [&] { table_->start(all, chunk_bytes); });
        return parser;
    }

    WholeFile file_;
    Reading& reading_;
    std::shared_ptr<ArrowTable> table_;
    ArrowParser parser_;
    std::size_t bytes_done_ = 0;
};

}  // namespace

const ArrowModule& arrow_module(const std::string& file) {
    try {
        return *static_cast<const ArrowModule*>(load_module("arrow", "lexatlas_arrow"));
    } catch (const DeviceError& error) {
        const std::string_view reason = error.what();
        throw FileError(file,
                        fmt::format("Parquet and Arrow files need Apache Arrow ({})",
                                    reason.substr(0, reason.find(';'))),
                        "install lexatlas with pip, which brings it, or run `pip install pyarrow` "
                        "and build again");
    }
}

std::unique_ptr<Source> open_arrow(const WholeFile& file, Reading& reading) {
    return std::make_unique<ArrowSource>(file, reading);
}

}  // namespace lexatlas
