#pragma once

#include <span>
#include <string>

#include "core/csv_row.hpp"
#include "core/output_file.hpp"
#include "pipeline/predictor.hpp"
#include "pipeline/table_writer.hpp"

// One result per document, as JSON Lines or as the table that a file's name asks for.

namespace lexatlas {

bool is_csv(const OutputFile& file);
/// For results that are written only as JSON Lines or as CSV, which alone has one.
void write_header(OutputFile& file, const std::vector<std::string>& names,
                  std::span<const std::string> kept_fields);
Json kept_json(const Records& records, std::size_t d, std::span<const std::string> kept_fields);
/// These end the result for document `d` with its kept fields.
void end_csv(CsvRow& row, const Records& records, std::size_t d, std::size_t kept_fields);
void end_json(const Records& records, std::size_t d, std::span<const std::string> kept_fields,
              std::string& text);

class PredictionWriter {
public:
    /// A label whose score is below `min_score` is withheld, and with none left the answer is
    /// "unsure". A rejected document has none.
    PredictionWriter(OutputFile& file, const Predictor& predictor,
                     std::span<const std::string> kept_fields, const PredictOptions& options,
                     std::optional<double> min_score);
    /// Document `d`'s line of JSON Lines.
    void append_json(const Records& records, const Prediction& prediction, std::size_t d,
                     std::string& text) const;
    void operator()(const DocumentBatch& batch, std::span<const Prediction> predictions) const;
    /// After the last batch.
    void finish(Journal& journal) const;

private:
    [[nodiscard]] std::vector<std::string> labels_of(const Prediction& prediction) const;
    void add_row(const Records& records, const Prediction& prediction, std::size_t d,
                 TableRows& row) const;

    OutputFile& file_;
    std::shared_ptr<TableWriter> table_;  ///< Null for JSON Lines.
    const StringList& classes_;
    bool multi_label_;
    std::span<const std::string> kept_fields_;
    bool explain_;
    bool examples_;
    bool rejects_;
    std::optional<double> min_score_;
};

}  // namespace lexatlas
