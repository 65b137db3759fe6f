#include "apps/label/card.hpp"

#include "pipeline/explanation.hpp"

namespace lexatlas::label {
namespace {

constexpr std::size_t shown_bytes = 20'000;

/// The draft's columns, the best first, but for classes that are gone since it was fitted.
std::vector<Index> ranked_columns(const Draft& draft, const Features& features,
                                  const Sheet& sheet) {
    constexpr std::size_t listed = 10;
    const Scores margins = draft.margins_of(features);
    std::vector<Index> columns = sequence(margins.width);
    std::erase_if(columns, [&](Index k) { return !sheet.has_class(draft.classes()[k]); });
    std::ranges::stable_sort(columns, std::greater{}, [&](Index k) { return margins.values[k]; });
    columns.resize(std::min(columns.size(), listed));
    return columns;
}

/// Among the others of a class, or `no_index`.
Index nearest_example(Index document, const Features& features, Index class_number,
                      const Lesson& lesson, const Sheet& sheet) {
    const auto block = features.dense ? &Features::dense : &Features::sparse;
    const SparseRow own = (features.*block)->host().row(0);
    Index nearest = no_index;
    double best = 0;
    for (std::size_t i = 0; i < lesson.examples.size(); ++i) {
        const Index other = lesson.examples.documents[i];
        if (other == document || std::ranges::count(sheet.labels(other), class_number) == 0)
            continue;
        if (const double cosine = dot(own, (lesson.features.*block)->host().row(i)); cosine > best)
            std::tie(nearest, best) = std::pair(other, cosine);
    }
    return nearest;
}

}  // namespace

Json::Object card_of(Index document, const Corpus& corpus, const Pile& pile, const Sheet& sheet,
                     const Lesson& lesson) {
    constexpr std::size_t quoted_bytes = 280;
    const std::string_view text = first_bytes(corpus.text(document), shown_bytes);
    const std::span<const Index> on_map = sheet.classes_of_topic(corpus.topic(document));
    std::vector<Index> likeliest(on_map.begin(), on_map.end());
    Json::Array words;
    Json like;
    if (lesson.draft && pile.original_of(document) != no_index) {
        const Draft& draft = *lesson.draft;
        const Features features = pile.features_of({&document, 1});
        const std::vector<Index> columns = ranked_columns(draft, features, sheet);
        likeliest.clear();
        for (const Index k : columns) likeliest.push_back(draft.classes()[k]);
        if (!columns.empty()) {
            const Rows terms = draft.weighed(features).sparse;
            Explainer explainer(draft.model(), pile.featurizer(), draft.classes().size());
            for (const Evidence& word : explainer.explain(text, terms->host().row(0), columns[0]))
                words.emplace_back(word.term);
            const Index near = nearest_example(document, features, likeliest[0], lesson, sheet);
            if (near != no_index) like = printable(trim(corpus.text(near)), quoted_bytes);
        }
    }
    return {{"document", document},
            {"id", corpus.id(document)},
            {"text", text},
            {"cut", text.size() < corpus.text(document).size()},
            {"fields", corpus.fields(document)},
            {"labels", sheet.names_of(sheet.labels(document))},
            {"topic", on_map.empty() ? Json() : Json(sheet.classes()[on_map.front()])},
            {"likeliest", sheet.names_of(likeliest)},
            {"words", std::move(words)},
            {"like", std::move(like)}};
}

}  // namespace lexatlas::label
