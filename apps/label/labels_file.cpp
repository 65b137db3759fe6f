#include "apps/label/labels_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "pipeline/result_rows.hpp"

namespace lexatlas::label {
namespace {

void append_csv(const Json::Array& cells, std::string& text) {
    CsvRow row(text);
    for (const Json& cell : cells) row.text(cell.text());
    row.end();
}

void append_json(std::span<const std::string> names, Json::Array values, std::string& text) {
    Json::Object record;
    for (Json& value : values) record.emplace_back(names[record.size()], std::move(value));
    text += Json(std::move(record)).dump() + '\n';
}

}  // namespace

Path ledger_path(const OutputFile& output) {
    const Path& path = output.path();
    const bool known = is_csv(output) || output.has_extension(".jsonl") ||
                       output.has_extension(".ndjson") || !path.has_extension();
    if (output.is_in_place() || !known)
        throw UsageError("-o: name a file that ends in .jsonl or .csv, to keep the labels in");
    Path ledger = path.string() + ".sqlite";
    if (exists(path) && file_size(path) > 0 && !exists(ledger)) {
        throw Error(fmt::format(
            "{}: would be replaced, and there is no {} to go on from; choose another -o, and give "
            "this file as an input to keep its labels",
            path.string(), ledger.filename().string()));
    }
    return ledger;
}

std::size_t write_labels(const Corpus& corpus, const Sheet& sheet, const Path& path,
                         Ledger& ledger) {
    std::vector<Index> documents = sequence(sheet.size());
    std::erase_if(documents, [&](Index d) { return !sheet.is_labelled(d); });
    const bool several =
        std::ranges::any_of(documents, [&](Index d) { return sheet.labels(d).size() > 1; });
    std::vector<std::string> names{"id", "text", several ? "labels" : "label"};
    for (const std::string& given : corpus.kept_fields) {
        // Under these names they would be taken for what `train` learns from.
        const std::string name = ascii_lower(given);
        const bool taken = name == "id" || name == "text" || name == "label" || name == "labels";
        names.push_back((taken ? "input_" : "") + given);
    }

    OutputFile file(path);
    const bool csv = is_csv(file);
    std::string text;
    if (csv) append_csv(Json(names).items(), text += byte_order_mark);
    for (const Index d : documents) {
        const std::vector<std::string> labels = sheet.names_of(sheet.labels(d));
        Json::Array values{
            corpus.id(d), corpus.text(d),
            several && !csv ? Json(labels) : Json(fmt::to_string(fmt::join(labels, ";")))};
        for (auto& field : corpus.fields(d)) values.push_back(std::move(field.second));
        csv ? append_csv(values, text) : append_json(names, std::move(values), text);
    }
    ledger.note_output(text);
    file.write(text);
    file.commit();
    return documents.size();
}

}  // namespace lexatlas::label
