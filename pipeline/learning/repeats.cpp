#include "pipeline/learning/repeats.hpp"

#include <fmt/format.h>

namespace lexatlas {

void read_with_repeats(const Input& input, Context& context,
                       const std::function<void(Reader&)>& read) {
    Journal& journal = context.journal;
    Journal sifted([&](std::string_view line) {
        constexpr std::string_view mark = "warning: ";
        if (!line.starts_with(mark)) {
            journal.note(line);
        } else if (line.remove_prefix(mark.size()); !line.starts_with("ids are repeated")) {
            journal.warn(line);
        }
    });
    sifted.watch([&](const Progress& progress) { journal.progress(progress); });
    Reader reader(input, LabelUse::optional, sifted, context.seed);
    read(reader);
    for (const StageRecord& stage : sifted.stages())
        journal.record(stage.name, stage.device, journal.now() - stage.seconds);
}

std::vector<bool> merge_repeats(Records& records,
                                const std::function<std::uint64_t(Index)>& text_key,
                                Journal& journal) {
    std::vector<bool> repeats(records.size());
    StringSet ids;
    for (Index row = 0; row < records.size(); ++row) ids.insert(records.ids[row]);
    if (ids.size() == records.size()) return repeats;

    std::unordered_map<std::uint64_t, Index> firsts;
    std::vector<std::size_t> texts(ids.size());  // Per id.
    std::vector<std::string_view> labels(records.size());
    for (Index row = 0; row < records.size(); ++row) {
        const std::string_view id = records.ids[row];
        const auto [first, added] = firsts.try_emplace(hash_of(id) + 3 * text_key(row), row);
        repeats[row] = !added;
        texts[ids.find(id)] += added ? 1 : 0;
        if (!records.labels[row].empty()) labels[first->second] = records.labels[row];
    }
    StringList merged;
    for (const std::string_view own : labels) merged.push_back(own);
    records.labels = std::move(merged);
    if (const auto most = std::ranges::max_element(texts); *most > 1) {
        journal.warn(
            fmt::format(R"(ids are repeated with different texts, such as "{}"; choose --id-field)",
                        printable(ids[most - texts.begin()])));
    }
    return repeats;
}

}  // namespace lexatlas
