#include "corpora/tables/selection.hpp"

#include <algorithm>

namespace lexatlas {
namespace {

std::size_t kept_fields_of(const DocumentBatch& batch) {
    return batch.records.kept.size() / batch.records.size();
}

}  // namespace

RowFilter::RowFilter(Input& input)
    : kept_fields_(input.keep_fields.size()), fields_(input.keep_fields) {
    for (const auto& [field, value] : input.where) {
        const std::size_t place = std::ranges::find(fields_, field) - fields_.begin();
        if (place == fields_.size()) fields_.push_back(field);
        wanted_[place].emplace_back(canonical_label(value));
    }
    input.keep_fields = fields_;
}

void RowFilter::require_plain_fields(const std::string& source) const {
    for (const std::string& field : fields_) {
        if (field != "id" && field != "label") {
            throw FileError(source,
                            "has no field \"" + printable(field) + R"(", only "id" and "label")",
                            "check --keep-fields and --where");
        }
    }
}

/// A field that is a list passes if any of its items does.
bool RowFilter::accepts(const Records& records, std::size_t d) const {
    return std::ranges::all_of(wanted_, [&](const auto& test) {
        const std::string_view value = records.kept[d * fields_.size() + test.first];
        const auto is_wanted = [&](std::string_view item) {
            return std::ranges::count(test.second, canonical_label(item)) > 0;
        };
        return is_wanted(value) || std::ranges::any_of(split(value, ';'), is_wanted);
    });
}

DocumentBatch RowFilter::apply(DocumentBatch batch, bool has_fields) const {
    Records& records = batch.records;
    for (std::size_t d = 0; !has_fields && d < records.size(); ++d) {
        for (const std::string& field : fields_) {
            records.kept.push_back(
                shown_labels(field == "id" ? records.ids[d] : records.labels[d]));
        }
    }
    if (wanted_.empty()) return batch;
    DocumentBatch accepted{.paused = batch.paused};
    for (std::size_t d = 0; d < records.size(); ++d) {
        if (accepts(records, d)) accepted.append(batch, d, kept_fields_);
    }
    return accepted;
}

void Reservoir::offer(const DocumentBatch& batch) {
    for (std::size_t d = 0; d < batch.records.size(); ++d, ++seen_) {
        const std::size_t place = seen_ < size_ ? seen_ : random_.next() % (seen_ + 1);
        if (place >= size_) continue;
        held_.resize(std::max(held_.size(), place + 1));
        held_[place] = {.position = seen_, .document = {}};
        held_[place].document.append(batch, d, kept_fields_of(batch));
    }
}

std::vector<DocumentBatch> Reservoir::batches() {
    constexpr std::size_t batch_size = 512;
    std::ranges::sort(held_, {}, &Held::position);
    std::vector<DocumentBatch> batches(divide_up(held_.size(), batch_size));
    for (std::size_t i = 0; i < held_.size(); ++i) {
        const DocumentBatch document = std::move(held_[i].document);
        batches[i / batch_size].append(document, 0, kept_fields_of(document));
    }
    for (DocumentBatch& batch : batches) batch.vectors = in_smaller_form(std::move(batch.vectors));
    return batches;
}

}  // namespace lexatlas
