#include "pipeline/training_summary.hpp"

#include <fmt/format.h>

#include "core/names.hpp"

namespace lexatlas {
namespace {

std::string describe_terms(const Vectorizer& vectorizer, bool reweighed) {
    const TermOptions& terms = vectorizer.term_options();
    const auto range = [](std::size_t least, std::size_t most) {
        return least == most ? std::to_string(most) : fmt::format("{}-{}", least, most);
    };
    return fmt::format(
        "{}: --ngrams {} --char-ngrams {}, by TF-IDF{}\n",
        counted(vectorizer.terms().size(), "term"), range(terms.min_ngram, terms.max_ngram),
        terms.max_characters > 0 ? range(terms.min_characters, terms.max_characters) : "none",
        reweighed ? " and by how well each tells the classes apart" : "");
}

/// The largest first.
std::string describe_classes(const Targets& targets) {
    constexpr std::size_t most = 10;
    const std::vector<double> sizes = column_totals(targets.classes);
    std::vector<Index> order = sequence(sizes.size());
    std::ranges::stable_sort(order, std::greater{}, [&](Index c) { return sizes[c]; });
    std::string text = counted(sizes.size(), "class", "classes");
    for (std::size_t i = 0; i < std::min(order.size(), most); ++i)
        text += fmt::format(R"({} "{}" ({}))", i == 0 ? ':' : ',',
                            printable(targets.names[order[i]], 40), sizes[order[i]]);
    if (order.size() > most) text += fmt::format(" and {} more", order.size() - most);
    return text + '\n';
}

std::string describe_pool(const Pool& pool, const Trained& trained) {
    return fmt::format(
        "Also on {}the surest {} of {}\n",
        pool.names.empty() ? "" : counted(pool.names.size(), "class name") + ", and on ",
        trained.guesses.size(), counted(pool.unlabelled.size(), "unlabelled document"));
}

}  // namespace

std::string training_summary(const FitRequest& request, const FitOutcome& outcome,
                             const Targets& targets, const Featurizer& featurizer,
                             const MapLabels& map_labels) {
    const TrainOptions& options = request.options;
    std::string summary = fmt::format("{}, on {}\n", outcome.description,
                                      counted(request.examples.size(), "example"));
    if (request.pool) summary += describe_pool(*request.pool, outcome.trained);
    if (classifies(options.svm.type)) summary += describe_classes(targets);
    if (const auto& words = featurizer.words())
        summary += describe_terms(*words, !outcome.trained.feature_weights.empty());
    if (const auto& meaning = featurizer.meaning())
        summary += fmt::format("Beside them: {}\n", meaning->describe());
    if (const auto& fields = featurizer.fields())
        summary += fmt::format("Fields: {}\n", fields->describe());
    summary += outcome.estimate.text + map_labels.text;
    if (!outcome.estimate.figures.is_null() && request.texts && options.time_field.empty() &&
        options.group_field.empty())
        summary +=
            "Later documents, or other people's, often do worse; test that with --time-field or "
            "--group-field\n";
    return summary;
}

Json training_facts(const FitRequest& request, const FitOutcome& outcome,
                    const MapLabels& map_labels) {
    Json::Object facts{{"solver", name_of(request.solver)}, {"examples", request.examples.size()}};
    facts.insert(facts.end(), outcome.trained.facts.begin(), outcome.trained.facts.end());
    facts.emplace_back("held_out", outcome.estimate.figures);
    if (request.options.balanced || !request.options.class_weights.empty())
        facts.emplace_back("class_weights", request.class_weights);
    if (request.pool) facts.emplace_back("unlabelled", request.pool->unlabelled.size());
    if (!request.examples.counts.empty()) facts.emplace_back("weighted", true);
    if (request.options.labels_from) facts.emplace_back("labels_from", map_labels.facts);
    return facts;
}

void suggest_meaning(const Examples& examples, double bytes_per_text, Journal& journal) {
    constexpr std::size_t few_labels = 50;
    constexpr double short_text = 300;
    if (examples.size() < few_labels * examples.classes.width) {
        journal.note("with so few labels, --meaning would probably do better");
    } else if (bytes_per_text < short_text) {
        journal.note("these texts are short, so --meaning would probably do better");
    }
}

}  // namespace lexatlas
