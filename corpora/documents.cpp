#include "corpora/documents.hpp"

#include <algorithm>

namespace lexatlas {

void DocumentBatch::append(const DocumentBatch& other, std::size_t d, std::size_t kept_fields) {
    records.ids.push_back(other.records.ids[d]);
    records.labels.push_back(other.records.labels[d]);
    const std::size_t first = other.records.kept.size() / other.records.size() * d;
    for (std::size_t k = 0; k < kept_fields; ++k)
        records.kept.push_back(other.records.kept[first + k]);
    const std::size_t fields = other.records.cells.size() / other.records.size();
    for (std::size_t f = 0; f < fields; ++f)
        records.cells.push_back(other.records.cells[d * fields + f]);
    if (!other.texts.empty()) {
        texts.push_back(other.texts[d]);
        return;
    }
    const SparseRow row = other.vectors.row(d);
    SparseMatrix& rows = vectors.sparse();
    for (std::size_t i = 0; i < row.size(); ++i) {
        if (row.values[i] != 0) rows.push(row.columns[i], row.values[i]);
    }
    rows.end_row();
    rows.width = std::max(rows.width, other.vectors.width());
}

std::string shown_labels(std::string_view labels) {
    std::string shown(labels == none_of_the_labels ? "" : labels);
    std::ranges::replace(shown, label_separator, ';');
    return shown;
}

std::string_view canonical_label(std::string_view label) {
    label = trim(label);
    const std::size_t sign = label.find_first_of("+-") == 0 ? 1 : 0;
    const std::size_t point = std::min(label.find('.'), label.size());
    const bool whole_number = parse_count(label.substr(sign, point - sign)).has_value() &&
                              label.find_first_not_of('0', point + 1) == std::string_view::npos;
    if (!whole_number) return label;
    return label.substr(0, point).substr(label.starts_with('+') ? 1 : 0);
}

}  // namespace lexatlas
