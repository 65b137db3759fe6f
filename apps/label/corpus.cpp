#include "apps/label/corpus.hpp"

#include <fmt/format.h>

#include "compute/context.hpp"
#include "features/copies.hpp"

namespace lexatlas::label {

Corpus Corpus::read(const Input& input, Context& context) {
    Reader reader(input, LabelUse::optional, context.journal, context.seed);
    require_text(reader);
    Corpus corpus{.name = reader.name(), .kept_fields = input.keep_fields};
    reader.stream([&held = *corpus.held](DocumentBatch batch) {
        return [&held, batch = std::move(batch)] {
            held.records.append(batch.records);
            held.texts.append(batch.texts);
        };
    });
    if (corpus.size() == 0) throw Error(corpus.name + ": holds no documents");
    return corpus;
}

void Corpus::place_on(const TopicMap& map, std::size_t level, const Input& vectors,
                      Context& context) {
    std::vector<Index> by_leaf;
    for (const std::string& topic_name : map.naming().leaf_names(level))
        by_leaf.push_back(topics.insert(topic_name));
    for (const Placement& at : map.placements_of(held, name, vectors, context))
        topic_of.push_back(at.leaf == no_index ? no_index : by_leaf[at.leaf]);
}

std::string_view Corpus::id(Index document) const {
    return document < size() ? held->records.ids[document] : former_ids[document - size()];
}

std::string_view Corpus::text(Index document) const {
    return document < size() ? held->texts[document] : former_texts[document - size()];
}

std::string Corpus::fingerprint() const {
    return fmt::format("{:x}",
                       hash_of(held->texts.bytes) + hash_of_items<std::uint64_t>(held->texts.ends));
}

}  // namespace lexatlas::label
