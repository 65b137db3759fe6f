#include "corpora/tables/feature_cells.hpp"

#include <fmt/format.h>

namespace lexatlas {

FeatureCells::FeatureCells(const Input& input, std::string source, char delimiter)
    : names_(input.feature_fields),
      source_(std::move(source)),
      marks_(names_.size(), delimiter, input.decimal_mark) {}

void FeatureCells::take(Records& records, Journal& journal) {
    if (records.size() == 0) return;
    const StringList all = std::exchange(records.kept, {});
    const std::size_t each = all.size() / records.size();
    const std::size_t kept = each - names_.size();
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (i % each >= kept) marks_.learn(i % each - kept, all[i]);
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (i % each < kept) {
            records.kept.push_back(all[i]);
            continue;
        }
        const std::size_t column = i % each - kept;
        if (const auto doubt = marks_.doubt(column, names_[column], all[i]);
            doubt && !std::exchange(warned_, true))
            journal.warn(source_ + ": " + *doubt);
        if (marks_.of(column) == ',' && is_ambiguous_number(all[i])) {
            records.cells.push_back(fmt::to_string(parse_local_number(all[i], ',').value_or(0)));
        } else {
            records.cells.push_back(all[i]);
        }
    }
}

}  // namespace lexatlas
