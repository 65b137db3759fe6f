#include "lexatlas/similarity.hpp"

#include <fmt/format.h>

#include "pipeline/duplicates.hpp"
#include "pipeline/library/call.hpp"
#include "pipeline/library/settings.hpp"
#include "pipeline/similar.hpp"

namespace lexatlas {
namespace {

template <class Search>
Ranking ranking_of(const Documents& documents, const SimilarSettings& settings,
                   const RunSettings& run, const Search& search) {
    if (settings.top == 0) throw UsageError("top: 0 is not 1 or more");
    Ranking ranking;
    call(documents, run, [&](const Input& input, Context& context) {
        const Neighbours found = search(SearchedCollection(
            input, options_of(settings.terms, settings.meaning, documents), context));
        for (std::size_t query = 0; query < found.queries(); ++query) {
            for (const auto [document, score] : found.of(query)) {
                ranking.documents.push_back(document);
                ranking.scores.push_back(score);
            }
            ranking.offsets.push_back(ranking.documents.size());
        }
    });
    return ranking;
}

}  // namespace

Ranking similar(const Documents& documents, const Documents& queries,
                const SimilarSettings& settings, const RunSettings& run) {
    const Input asked = input_of(queries);
    return ranking_of(documents, settings, run, [&](const SearchedCollection& collection) {
        return collection.like(asked, settings.top);
    });
}

Ranking neighbours(const Documents& documents, const SimilarSettings& settings,
                   const RunSettings& run) {
    return ranking_of(documents, settings, run, [&](const SearchedCollection& collection) {
        return collection.graph(settings.top);
    });
}

std::vector<std::vector<std::uint32_t>> duplicates(const Documents& documents,
                                                   const DuplicateSettings& settings,
                                                   const RunSettings& run) {
    if (const double least = settings.min_similarity.value_or(1); !(least > 0) || least > 1)
        throw UsageError(fmt::format("min_similarity: {} is not above 0 and at most 1", least));
    const DuplicateOptions options{
        .features = options_of(settings.terms, settings.meaning, documents),
        .min_similarity = settings.min_similarity,
        .exact = settings.exact};
    std::vector<std::vector<Index>> groups;
    call(documents, run, [&](const Input& input, Context& context) {
        groups = find_duplicates(input, options, context).groups;
    });
    return groups;
}

}  // namespace lexatlas
