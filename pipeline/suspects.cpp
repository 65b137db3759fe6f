#include "pipeline/suspects.hpp"

#include <fmt/format.h>

#include "core/csv_row.hpp"

namespace lexatlas {

std::vector<DoubtedLabel> doubted_labels(std::span<const Suspect> suspects,
                                         const Collection& collection, const Targets& targets) {
    constexpr std::size_t quoted_bytes = 500;
    std::vector<DoubtedLabel> doubted;
    for (const Suspect& suspect : suspects) {
        const Index d = targets.documents[suspect.row];
        doubted.push_back({.document = d,
                           .id = std::string(collection.records.ids[d]),
                           .label = shown_labels(collection.records.labels[d]),
                           .label_score = suspect.own_score,
                           .suggested = std::string(targets.names[suspect.suggested]),
                           .suggested_score = suspect.score,
                           .text = printable(collection.texts.text_of(d), quoted_bytes)});
    }
    return doubted;
}

std::string suspects_csv(std::span<const DoubtedLabel> suspects) {
    std::string text =
        fmt::format("{}id,label,label_score,suggested,suggested_score,text\n", byte_order_mark);
    for (const DoubtedLabel& suspect : suspects) {
        CsvRow(text)
            .text(suspect.id)
            .text(suspect.label)
            .number(suspect.label_score)
            .text(suspect.suggested)
            .number(suspect.suggested_score)
            .text(suspect.text)
            .end();
    }
    return text;
}

}  // namespace lexatlas
