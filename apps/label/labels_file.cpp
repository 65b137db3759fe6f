#include "apps/label/labels_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "pipeline/result_rows.hpp"

namespace lexatlas::label {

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

std::size_t write_labels(const Corpus& corpus, const Sheet& sheet, const Path& path) {
    std::vector<Index> documents = sequence(sheet.size());
    std::erase_if(documents, [&](Index d) { return !sheet.is_labelled(d); });
    const bool several =
        std::ranges::any_of(documents, [&](Index d) { return sheet.labels(d).size() > 1; });
    const std::string field = several ? "labels" : "label";
    std::vector<std::string> kept_names;
    for (const std::string& given : corpus.kept_fields) {
        // Under these names they would be taken for what `train` learns from.
        const std::string name = ascii_lower(given);
        const bool taken = name == "id" || name == "text" || name == "label" || name == "labels";
        kept_names.push_back((taken ? "input_" : "") + given);
    }
    const auto kept = [&](Index d, std::size_t k) {
        return d < corpus.size() ? corpus.held->records.kept[d * kept_names.size() + k] : "";
    };

    OutputFile file(path);
    write_header(file, {"id", "text", field}, kept_names);
    file.write_items(documents.size(), [&, csv = is_csv(file)](std::size_t i, std::string& text) {
        const Index d = documents[i];
        const std::vector<std::string> labels = sheet.names_of(sheet.labels(d));
        if (csv) {
            CsvRow row(text);
            row.text(corpus.id(d))
                .text(corpus.text(d))
                .text(fmt::to_string(fmt::join(labels, ";")));
            for (std::size_t k = 0; k < kept_names.size(); ++k) row.text(kept(d, k));
            row.end();
            return;
        }
        Json::Object record{{"id", corpus.id(d)},
                            {"text", corpus.text(d)},
                            {field, several ? Json(labels) : Json(labels.front())}};
        for (std::size_t k = 0; k < kept_names.size(); ++k)
            record.emplace_back(kept_names[k], kept(d, k));
        text += Json(std::move(record)).dump() + '\n';
    });
    file.commit();
    return documents.size();
}

}  // namespace lexatlas::label
