#include "pipeline/library/settings.hpp"

#include <fmt/format.h>

#include "core/names.hpp"
#include "corpora/io/text.hpp"
#include "pipeline/library/call.hpp"

namespace lexatlas {
namespace {

constexpr double largest = std::numeric_limits<double>::max();

template <class Number>
Number within(std::string_view name, Number value, std::type_identity_t<Number> least,
              std::type_identity_t<Number> most = std::numeric_limits<Number>::max()) {
    if (value >= least && value <= most) return value;
    throw UsageError(most == std::numeric_limits<Number>::max()
                         ? fmt::format("{}: {} is not {} or more", name, value, least)
                         : fmt::format("{}: {} is not from {} to {}", name, value, least, most));
}

std::optional<double> positive(std::string_view name, std::optional<double> value) {
    if (!value || (*value > 0 && *value <= largest)) return value;
    throw UsageError(fmt::format("{}: {} is not a number above 0", name, *value));
}

template <Named Enum>
std::optional<Enum> choice(std::string_view name, const std::string& value) {
    return value.empty() ? std::nullopt : std::optional(parse_name<Enum>(value, name));
}

TermSettings::Range range(std::string_view name, TermSettings::Range ends, std::size_t most) {
    return {within(name, ends.first, 1, most), within(name, ends.second, ends.first, most)};
}

DocumentCount count_of(std::string_view name, TermSettings::Frequency frequency) {
    if (const auto* share = std::get_if<double>(&frequency))
        return {.value = within(name, *share, 0, 1), .is_share = true};
    return {.value = static_cast<double>(within(name, std::get<std::int64_t>(frequency), 0))};
}

std::optional<SearchOptions> search_of(const ModelSettings& settings) {
    if (!settings.search && settings.costs.empty() && settings.gammas.empty() && !settings.folds)
        return std::nullopt;
    for (const double cost : settings.costs) positive("C", cost);
    for (const double gamma : settings.gammas) positive("gamma", gamma);
    SearchOptions search{.costs = settings.costs, .gammas = settings.gammas};
    search.folds = within("folds", settings.folds.value_or(search.folds), 2);
    return search;
}

}  // namespace

FeatureOptions options_of(const TermSettings& settings) {
    FeatureOptions options{.terms = {.strip_quotes = settings.strip_quotes},
                           .words_given = settings.ngrams.has_value(),
                           .characters_given = settings.char_ngrams.has_value(),
                           .stem = settings.stem,
                           .max_features = settings.max_features,
                           .stop_words = settings.stop_words,
                           .more_stop_words = settings.more_stop_words,
                           .languages = settings.languages,
                           .sublinear = settings.sublinear,
                           .smooth_idf = settings.smooth_idf,
                           .norm = parse_name<Norm>(settings.norm, "norm")};
    TermOptions& terms = options.terms;
    if (settings.ngrams) {
        std::tie(terms.min_ngram, terms.max_ngram) =
            range("ngrams", *settings.ngrams, TermOptions::most_words);
    }
    if (settings.char_ngrams && settings.char_ngrams->second > 0) {
        std::tie(terms.min_characters, terms.max_characters) =
            range("char_ngrams", *settings.char_ngrams, TermOptions::most_characters);
    }
    for (std::string& word : options.more_stop_words) repair_utf8(word);
    if (settings.min_df) options.min_df = count_of("min_df", *settings.min_df);
    if (settings.max_df) options.max_df = count_of("max_df", *settings.max_df);
    return options;
}

MeaningOptions options_of(const MeaningSettings& settings, const Documents& documents) {
    MeaningOptions options{
        .encode = settings.encode, .encoder = settings.encoder, .prefix = settings.prefix};
    if (options.prefix) repair_utf8(*options.prefix);
    if (!documents.embeddings.values.empty())
        options.vectors = input_of(Documents{.dense = documents.embeddings});
    return options;
}

MeaningOptions options_of(const RunSettings& run, const Documents& documents) {
    return options_of(MeaningSettings{.encoder = run.encoder}, documents);
}

FeatureOptions options_of(const TermSettings& terms, const MeaningSettings& meaning,
                          const Documents& documents) {
    FeatureOptions options = options_of(terms);
    options.meaning = options_of(meaning, documents);
    return options;
}

TrainOptions options_of(const ModelSettings& settings, const Documents& documents) {
    std::vector<ClassDescription> classes;
    for (auto [label, description] : settings.classes) {
        repair_utf8(label);
        repair_utf8(description);
        classes.push_back({.label = label, .description = description});
    }
    for (const auto& [label, weight] : settings.class_weights) within("class weight", weight, 0);
    return {.features = options_of(settings.terms, settings.meaning, documents),
            .scale = parse_name<ScaleKind>(settings.scale, "scale"),
            .solver = choice<Solver>("solver", settings.solver),
            .svm = {.type = settings.regression ? SvmType::epsilon_svr : SvmType::c_svc,
                    .kernel = {.degree = within("degree", settings.degree, 0),
                               .coef0 = within("coef0", settings.coef0, -largest)},
                    .epsilon = within("epsilon", settings.epsilon, 0)},
            .kernel = choice<KernelType>("kernel", settings.kernel),
            .cost = positive("C", settings.cost),
            .gamma = positive("gamma", settings.gamma),
            .tolerance = positive("tolerance", settings.tolerance),
            .loss = parse_name<Loss>(settings.loss, "loss"),
            .method = choice<Method>("method", settings.method),
            .class_weights = settings.class_weights,
            .balanced = settings.balanced,
            .weight_field = documents.weight_field,
            .weights = documents.weights,
            .probability = settings.probability,
            .search = search_of(settings),
            .group_field = settings.group_field,
            .time_field = settings.time_field,
            .find_suspects = settings.find_suspects,
            .use_unlabelled = settings.unlabelled,
            .classes = std::move(classes),
            .with_text = settings.with_text};
}

Presentation presentation_of(const UpdateSettings& settings, const Documents& documents) {
    Presentation presentation{.time_field = documents.files.empty() ? "" : documents.time_field,
                              .period = parse_name<Period>(settings.period, "period"),
                              .with_text = settings.with_text};
    for (std::string time : documents.times) {
        repair_utf8(time);
        presentation.times.push_back(time);
    }
    return presentation;
}

ClusterOptions options_of(const MapSettings& settings, const Documents& documents) {
    const std::size_t least_side = settings.columns + settings.rows > 0 ? 1 : 0;
    FeatureOptions features = options_of(settings.terms, settings.meaning, documents);
    features.keep_footers = settings.keep_footers;
    return {
        .features = std::move(features),
        .map = {.clusters = settings.clusters,
                .columns = within("columns", settings.columns, least_side, MapOptions::max_side),
                .rows = within("rows", settings.rows, least_side, MapOptions::max_side),
                .shape = parse_name<GridShape>(settings.grid, "grid"),
                .distance = parse_name<Distance>(settings.distance, "distance"),
                .epochs = within("epochs", settings.epochs, 1, MapOptions::max_epochs),
                .cohesion = within("cohesion", settings.cohesion, 0)},
        .scale = parse_name<ScaleKind>(settings.scale, "scale"),
        .presentation = presentation_of(
            {.period = settings.period, .with_text = settings.with_text}, documents)};
}

}  // namespace lexatlas
