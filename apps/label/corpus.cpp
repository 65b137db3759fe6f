#include "apps/label/corpus.hpp"

#include <fmt/format.h>

#include "compute/context.hpp"
#include "features/copies.hpp"
#include "features/given_vectors.hpp"
#include "pipeline/learning/repeats.hpp"

namespace lexatlas::label {
namespace {

void drop_repeats(HeldDocuments& held, std::size_t kept_fields, MeaningOptions& meaning,
                  Context& context) {
    const std::vector<bool> repeats = merge_repeats(
        held.records, [&](Index row) { return hash_of(held.texts[row]); }, context.journal);
    std::vector<Index> rows = sequence(repeats.size());
    if (std::erase_if(rows, [&](Index row) { return repeats[row]; }) == 0) return;
    HeldDocuments distinct;
    for (const Index row : rows) distinct.append(held, row, kept_fields);
    held = std::move(distinct);
    if (!meaning.has_vectors()) return;
    const GivenVectors given = GivenVectors::read(meaning.vectors, nullptr, context);
    given.require_one_each(repeats.size());
    const auto vectors = std::make_shared<HeldDocuments>();
    vectors->vectors = select_rows(given.rows->host(), rows);
    meaning.vectors = {.held = vectors};
}

}  // namespace

Corpus Corpus::read(const Input& input, MeaningOptions& meaning, Context& context) {
    Corpus corpus{.kept_fields = input.keep_fields};
    read_with_repeats(input, context, [&](Reader& reader) {
        require_text(reader);
        corpus.name = reader.name();
        reader.stream([&held = *corpus.held](DocumentBatch batch) {
            return [&held, batch = std::move(batch)] {
                held.records.append(batch.records);
                held.texts.append(batch.texts);
            };
        });
    });
    if (corpus.size() == 0) throw Error(corpus.name + ": holds no documents");
    drop_repeats(*corpus.held, corpus.kept_fields.size(), meaning, context);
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

std::string_view Corpus::labels(Index document) const {
    if (const auto former = former_labels.find(document); former != former_labels.end())
        return former->second;
    return document < size() ? held->records.labels[document] : "";
}

Json::Object Corpus::fields(Index document) const {
    const auto former = former_fields.find(document);
    Json::Object all;
    for (const std::string& field : kept_fields) {
        if (document < size()) {
            all.emplace_back(field, held->records.kept[document * kept_fields.size() + all.size()]);
        } else {
            const Json* value =
                former == former_fields.end() ? nullptr : former->second.find(field);
            all.emplace_back(field, value ? *value : Json(""));
        }
    }
    return all;
}

std::string Corpus::fingerprint() const {
    return fmt::format("{:x}",
                       hash_of(held->texts.bytes) + hash_of_items<std::uint64_t>(held->texts.ends));
}

}  // namespace lexatlas::label
