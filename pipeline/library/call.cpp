#include "pipeline/library/call.hpp"

#include <fmt/format.h>

#include "compute/schedule/device_list.hpp"
#include "core/names.hpp"
#include "corpora/documents.hpp"
#include "corpora/io/text.hpp"

namespace lexatlas {
namespace {

void require(bool sound, std::string_view message) {
    if (!sound) throw UsageError(std::string(message));
}

/// Features count from 1, as they do in files.
SparseMatrix rows_of(const Vectors& vectors) {
    const auto& [width, offsets, columns, values] = vectors;
    require(!offsets.empty() && offsets.front() == 0 && std::ranges::is_sorted(offsets) &&
                offsets.back() == columns.size() && values.size() == columns.size(),
            "the vectors' offsets must rise from 0 to the number of columns and of values");
    require(width < INT32_MAX, "the vectors are too wide");
    SparseMatrix rows{.width = width + 1};
    for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
        for (std::size_t i = offsets[row]; i < offsets[row + 1]; ++i) {
            require(columns[i] < width && (i == offsets[row] || columns[i - 1] < columns[i]),
                    "a vector's columns must ascend, and be less than the width");
            require(std::isfinite(values[i]),
                    "a vector holds NaN, or a number past single precision");
            if (values[i] != 0) rows.push(columns[i] + 1, values[i]);
        }
        rows.end_row();
    }
    return rows;
}

std::size_t count_rows(const DenseVectors& dense) {
    if (dense.values.empty()) return 0;
    require(dense.width > 0 && dense.width < INT32_MAX && dense.values.size() % dense.width == 0,
            "the dense vectors' width must divide the number of values");
    require(std::ranges::all_of(dense.values, [](float value) { return std::isfinite(value); }),
            "a vector holds NaN, or a number past single precision");
    return dense.values.size() / dense.width;
}

std::string valid(std::string text) {
    repair_utf8(text);
    return text;
}

void hold_texts(const Documents& documents, StringList& texts) {
    std::size_t bytes = 0;
    for (std::size_t d = 0; d < documents.text_count(); ++d) bytes += documents.text(d).size();
    texts.bytes.reserve(bytes);
    for (std::size_t d = 0; d < documents.text_count(); ++d) {
        const std::string_view text = documents.text(d);
        is_ascii(text) ? texts.push_back(text) : texts.push_back(valid(std::string(text)));
    }
}

std::optional<char> character_of(std::string_view name, const std::string& text) {
    if (text.empty()) return std::nullopt;
    if (text.size() == 1) return text.front();
    throw UsageError(fmt::format(R"({}: "{}" is not one ASCII character)", name, printable(text)));
}

void hold_fields(std::span<const Field> fields, std::size_t count, HeldDocuments& held) {
    for (const Field& field : fields) {
        require(field.values.size() == count, "each field must have a value for each document");
        held.field_names.push_back(valid(field.name));
    }
    const bool vectors = held.vectors.rows() > 0 || !held.dense.empty();
    for (std::size_t d = 0; d < count && !fields.empty(); ++d) {
        if (held.texts.size() == d && !vectors) held.texts.push_back("");
        for (const Field& field : fields) held.records.cells.push_back(valid(field.values[d]));
    }
}

}  // namespace

Input input_of(const FileSettings& settings) {
    require(settings.decimal.empty() || settings.decimal == "." || settings.decimal == ",",
            R"(decimal: give "." or ",")");
    require((settings.delimiter + settings.quote).find_first_of("\r\n") == npos,
            "a line's end cannot be the delimiter or the quote");
    return {.format = parse_name<InputFormat>(settings.format, "format"),
            .id_field = settings.id_field,
            .keep_fields = settings.keep_fields,
            .decimal_mark = character_of("decimal", settings.decimal),
            .label_separator = character_of("label_separator", settings.label_separator),
            .labels_file = settings.labels_file,
            .header = settings.header,
            .delimiter = character_of("delimiter", settings.delimiter),
            .quote = character_of("quote", settings.quote),
            .escapes = settings.escapes,
            .sheet = settings.sheet,
            .where = settings.where,
            .sample = settings.sample,
            .encoding = settings.encoding,
            .skip_bad = settings.skip_bad};
}

Input input_of(const Documents& documents) {
    require(documents.texts.empty() || documents.text_views.empty(),
            "give only one of texts and text_views");
    const auto held = std::make_shared<HeldDocuments>();
    held->vectors = rows_of(documents.vectors);
    held->dense = documents.dense.values;
    held->dense_width = documents.dense.width;
    const std::array counts{documents.text_count(), held->vectors.rows(),
                            count_rows(documents.dense)};
    std::size_t count = std::ranges::max(counts);
    const bool one_kind = counts[0] + counts[1] + counts[2] == count;
    if (count == 0 && !documents.fields.empty()) count = documents.fields[0].values.size();
    require(one_kind && (documents.files.empty() || count == 0),
            "give only one of texts, vectors and files");
    require(count > 0 || !documents.files.empty(), "there are no documents");
    if (!documents.labels.empty() && documents.labels.size() != count) {
        throw UsageError(fmt::format("there are labels for {}, and not for {}",
                                     counted(documents.labels.size(), "document"), count));
    }
    if (!documents.files.empty()) {
        Input input = input_of(documents.reading);
        input.paths = documents.files;
        input.text_fields = documents.text_fields;
        input.label_field = documents.label_field;
        return input;
    }
    hold_texts(documents, held->texts);
    hold_fields(documents.fields, count, *held);
    for (const std::vector<std::string>& labels : documents.labels) {
        held->records.labels.push_back(
            valid(fmt::format("{}", fmt::join(labels, std::string_view(&label_separator, 1)))));
    }
    return {.held = held};
}

void call(const RunSettings& run, const std::function<void(Context&)>& job) {
    run_on_threads(run.threads, run.stop, [&] {
        Context context({.devices = parse_devices(run.device, "device"),
                         .memory = run.memory,
                         .seed = run.seed},
                        run.on_message);
        if (run.on_progress) {
            context.journal.watch([&](const Progress& progress) {
                run.on_progress({.task = std::string(progress.task),
                                 .done = progress.done,
                                 .unit = std::string(progress.unit),
                                 .share = progress.share});
            });
        }
        job(context);
    });
}

void call(const Documents& documents, const RunSettings& run,
          const std::function<void(const Input&, Context&)>& job) {
    const Input input = input_of(documents);
    call(run, [&](Context& context) { job(input, context); });
}

}  // namespace lexatlas
