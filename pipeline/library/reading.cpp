#include "lexatlas/reading.hpp"

#include "corpora/reader.hpp"
#include "pipeline/library/call.hpp"

namespace lexatlas {
namespace {

/// A file's features count from 1.
void append_vectors(const Matrix& rows, const std::string& source, Vectors& vectors) {
    vectors.width = std::max(vectors.width + 1, rows.width()) - 1;
    for (std::size_t d = 0; d < rows.rows(); ++d) {
        const SparseRow row = rows.row(d);
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (row.values[i] == 0) continue;
            if (row.columns[i] == 0)
                throw Error(source +
                            ": has a feature 0, but a matrix's first column is feature 1; "
                            "number them from 1");
            vectors.columns.push_back(row.columns[i] - 1);
            vectors.values.push_back(row.values[i]);
        }
        vectors.offsets.push_back(vectors.columns.size());
    }
}

void append_records(const DocumentBatch& batch, FileContents& contents) {
    const Records& records = batch.records;
    Documents& documents = contents.documents;
    for (std::size_t d = 0; d < records.size(); ++d) {
        contents.ids.emplace_back(records.ids[d]);
        if (!batch.texts.empty()) documents.texts.emplace_back(batch.texts[d]);
        std::vector<std::string>& labels = documents.labels.emplace_back();
        for (const std::string_view label : split(records.labels[d], label_separator)) {
            if (!label.empty()) labels.emplace_back(label);
        }
        for (std::size_t kept = d * documents.fields.size(); Field& field : documents.fields)
            field.values.emplace_back(records.kept[kept++]);
    }
}

}  // namespace

FileContents read_documents(const Documents& files, const RunSettings& run) {
    FileContents contents;
    call(files, run, [&](const Input& input, Context& context) {
        for (const std::string& name : input.keep_fields)
            contents.documents.fields.push_back({.name = name});
        Reader reader(input, LabelUse::optional, context.journal, context.seed);
        Vectors& vectors = contents.documents.vectors;
        vectors.width = reader.columns().value_or(0);
        reader.stream([&](DocumentBatch batch) -> Reader::Finish {
            return [&, batch = std::move(batch)] {
                append_records(batch, contents);
                if (reader.holds_vectors()) append_vectors(batch.vectors, reader.name(), vectors);
            };
        });
    });
    return contents;
}

}  // namespace lexatlas
