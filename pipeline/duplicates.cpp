#include "pipeline/duplicates.hpp"

#include <fmt/format.h>

#include "features/collection.hpp"
#include "features/given_vectors.hpp"
#include "features/neighbours/groups.hpp"
#include "features/neighbours/passages.hpp"
#include "features/neighbours/search.hpp"
#include "features/neighbours/sketches.hpp"
#include "pipeline/result_rows.hpp"

namespace lexatlas {
namespace {

/// A changed word in twenty leaves texts about 0.9 alike, and a shared half about 0.55. "The
/// country code for Peru" and "The country code for Chad" have 7 of 9 terms in common, just too
/// few.
constexpr double text_similarity = 0.78;
constexpr double vector_similarity = 0.95;
/// Of centred vectors, which differ more than an encoder's own.
constexpr double meaning_similarity = 0.85;

/// One link to an earlier document joins a group, and the others may join groups to each other.
constexpr std::size_t links_per_document = 16;

bool compares_all(double documents, double min_similarity, const DuplicateOptions& options) {
    return options.exact || documents <= 10'000 || min_similarity < 0.7;
}

/// Its vectors are those of the distinct documents, with length 1.
Collection read_distinct(Reader& reader, double min_similarity, const DuplicateOptions& options,
                         Context& context) {
    FeatureOptions features = options.features;
    if (!features.words_given) features.terms.max_ngram = 2;
    const auto forecast = [&](const InputSize& size) {
        if (reader.holds_vectors()) return Work{};
        const DeviceRows::Shape shape{.rows = static_cast<std::size_t>(size.documents),
                                      .width = 0,
                                      .nonzeros = static_cast<std::size_t>(size.bytes / 3)};
        return compares_all(size.documents, min_similarity, options)
                   ? search_work(shape, size.documents)
                   : sketch_work(shape);
    };
    Collection collection = read_collection(
        reader, features, {.forecast = forecast, .merge_copies = true, .keep_sequences = true},
        context);

    const double start = context.journal.now();
    const Matrix& given = collection.vectors->host();
    if (collection.vectorizer) {
        collection.vectors = host_rows(weigh_by_passages(copy_of(given.sparse()),
                                                         std::exchange(collection.sequences, {}),
                                                         collection.vectorizer->weighting()));
    } else {
        collection.copies = Copies(given);
        collection.vectors = host_rows(unit_rows(select_rows(given, collection.copies.firsts())));
    }
    context.journal.record("weigh", "cpu", start);
    return collection;
}

/// Per document: its group, or `no_index` if it has nothing to compare. `rows` are the distinct
/// ones.
std::vector<Index> group_documents(const Rows& rows, const Copies& copies, double min_similarity,
                                   const DuplicateOptions& options, Context& context) {
    constexpr double rounding = 1e-5;
    const double least = std::max(min_similarity - rounding, 0.0);
    const auto search =
        compares_all(static_cast<double>(rows->shape().rows), min_similarity, options)
            ? earlier_neighbours
            : likely_earlier_neighbours;
    const Neighbours links = search(rows, links_per_document, static_cast<float>(least), context);

    const double start = context.journal.now();
    // Two copies are further from each other than from their original, but should stay closer than
    // texts that share a half.
    std::vector<Index> groups = tight_groups(rows->host(), links, std::pow(least, 1.5));
    parallel_for(groups.size(), [&](std::size_t row) {
        if (squared_norm(rows->host().row(row)) == 0) groups[row] = no_index;
    });
    context.journal.record("group", "cpu", start);
    std::vector<Index> group_of = copies.kinds();
    for (Index& kind : group_of) kind = groups[kind];
    return group_of;
}

std::vector<Index> group_by_meaning(const Collection& collection, const DuplicateOptions& options,
                                    Context& context) {
    const Rows vectors = fit_meaning(options.features.meaning, collection.to_encode,
                                     collection.records.size(), context)
                             .second;
    const Copies copies(vectors->host());
    return group_documents(select_rows(vectors, copies.firsts()), copies,
                           options.min_similarity.value_or(meaning_similarity), options, context);
}

}  // namespace

Duplicates find_duplicates(const Input& input, const DuplicateOptions& options, Context& context) {
    Reader reader(input, LabelUse::ignored, context.journal, context.seed);
    check_meaning(options.features.meaning, reader);
    const double min_similarity = options.min_similarity.value_or(
        reader.holds_vectors() ? vector_similarity : text_similarity);
    Collection collection = read_distinct(reader, min_similarity, options, context);
    std::vector<Index> group_of =
        group_documents(collection.vectors, collection.copies, min_similarity, options, context);
    if (options.features.meaning.wanted())
        group_of = join_groups(group_of, group_by_meaning(collection, options, context));
    Duplicates found{.records = std::move(collection.records),
                     .groups = members_of(group_of, group_of.size()),
                     .min_similarity = min_similarity};
    std::erase_if(found.groups, [](const auto& group) { return group.size() < 2; });
    std::ranges::sort(found.groups);

    if (const std::size_t empty = std::ranges::count(group_of, no_index); empty > 0) {
        context.journal.note(
            fmt::format("left out {} with nothing to compare", counted(empty, "document")));
    }
    std::size_t copies = 0;
    for (const std::vector<Index>& group : found.groups) copies += group.size() - 1;
    context.journal.note(fmt::format(
        "{} among {}; keeping one of each would drop {}", counted(found.groups.size(), "group"),
        counted(group_of.size(), "document"), counted(copies, "document")));
    return found;
}

void write_duplicates(const Duplicates& duplicates, std::span<const std::string> kept_fields,
                      OutputFile& file) {
    const Records& records = duplicates.records;
    const auto append_csv = [&](std::size_t group, std::string& text) {
        for (const Index d : duplicates.groups[group]) {
            CsvRow row(text);
            row.number(static_cast<double>(group)).text(records.ids[d]);
            end_csv(row, records, d, kept_fields.size());
        }
    };
    const auto append_json = [&](std::size_t group, std::string& text) {
        Json::Array ids;
        Json::Array fields;
        for (const Index d : duplicates.groups[group]) {
            ids.emplace_back(records.ids[d]);
            fields.push_back(kept_json(records, d, kept_fields));
        }
        Json::Object line{{"ids", std::move(ids)}};
        if (!kept_fields.empty()) line.emplace_back("fields", std::move(fields));
        text += Json(std::move(line)).dump() + '\n';
    };
    write_header(file, {"group", "id"}, kept_fields);
    if (is_csv(file)) {
        file.write_items(duplicates.groups.size(), append_csv);
    } else {
        file.write_items(duplicates.groups.size(), append_json);
    }
}

}  // namespace lexatlas
