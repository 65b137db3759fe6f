#include "pipeline/training.hpp"

#include <fmt/format.h>

#include <atomic>

#include "core/csv_row.hpp"
#include "core/names.hpp"
#include "core/statistics.hpp"
#include "features/collection.hpp"
#include "pipeline/fields.hpp"
#include "pipeline/identity.hpp"
#include "pipeline/solver_plan.hpp"
#include "pipeline/targets.hpp"
#include "pipeline/topic_map.hpp"
#include "pipeline/weights.hpp"

namespace lexatlas {
namespace {

Collection read_for_training(Reader& reader, const Input& input, const TrainOptions& options,
                             Solver solver, bool tuned, Context& context) {
    const TopicMap* map = options.labels_from;
    if (map) map->featurizer().check(reader);
    std::atomic<std::size_t> read = 0;
    std::atomic<std::size_t> kept = 0;
    const CollectionPlan plan{
        .purpose = tuned ? Purpose::classify_best : Purpose::classify,
        .forecast =
            [&](const InputSize& size) { return forecast_training(options, solver, tuned, size); },
        .sample_texts = options.find_suspects,
        .prepare =
            [&](DocumentBatch& batch) {
                read += batch.records.size();
                if (!options.weight_field.empty())
                    drop_weightless(batch, input, options.weight_field);
                kept += batch.records.size();
                if (map) map->label(batch, reader.name());
            }};
    try {
        return read_collection(reader, options.features, plan, context);
    } catch (const Error& error) {
        if (read == 0 || kept > 0) throw;
        throw Error(fmt::format("{} (all that were read have the weight 0)", error.what()));
    }
}

/// The rows are copied only where some documents are left out.
Examples examples_of(const Rows& vectors, const Targets& targets) {
    const bool all = targets.documents.size() == vectors->shape().rows;
    Examples examples{
        .features = Features::of(all ? vectors : select_rows(vectors, targets.documents)),
        .classes = targets.classes,
        .values = targets.values,
        .weights = targets.counts,
        .counts = targets.counts,
        .multi_label = targets.multi_label()};
    examples.weights.resize(targets.documents.size(), 1);
    return examples;
}

/// Whether the linear solver suits them: several labels, or many features that are mostly 0.
bool are_like_text(const Examples& examples) {
    const DeviceRows::Shape shape = examples.features.shape();
    return examples.multi_label ||
           (shape.width > 1000 && 20 * shape.nonzeros < shape.rows * shape.width);
}

/// Multiplies each example's weight by its class's, or its heaviest's, and returns the classes'.
std::vector<double> weigh_classes(const TrainOptions& options, const StringList& names,
                                  Examples& examples) {
    std::vector<double> weights = examples.class_sizes();
    const double mean = ratio(std::accumulate(weights.begin(), weights.end(), 0.0), weights.size());
    for (double& weight : weights) weight = options.balanced ? mean / weight : 1;
    const StringSet classes(names);
    for (const auto& [label, weight] : options.class_weights) {
        Index c = classes.find(label);
        if (c == no_index) c = classes.find(canonical_label(label));
        if (c == no_index)
            throw UsageError(
                fmt::format("--class-weight: no class is called \"{}\"", printable(label)));
        weights[c] *= weight;
    }
    for (std::size_t row = 0; row < examples.classes.rows(); ++row) {
        double heaviest = 0;
        for (const Index c : examples.classes.row(row).columns)
            heaviest = std::max(heaviest, weights[c]);
        examples.weights[row] *= static_cast<float>(heaviest);
    }
    return weights;
}

/// As if the examples' weights had a mean of 1.
std::vector<Index> sizes_to_store(const Examples& examples) {
    double total = 0;
    for (std::size_t row = 0; row < examples.size(); ++row) total += examples.count(row);
    std::vector<Index> sizes;
    for (const double size : examples.class_sizes())
        sizes.push_back(std::lround(size * ratio(examples.size(), total)));
    return sizes;
}

Ties ties_of(const Examples& examples, const Targets& targets, const Records& records,
             const Input& input, const TrainOptions& options, Journal& journal) {
    Ties ties{.copies = Copies(examples.features.joined()->host()).kinds()};
    if (!options.group_field.empty()) {
        const StringList values = field_values(records, input, options.group_field);
        StringSet groups;
        for (const Index d : targets.documents)
            ties.groups.push_back(trim(values[d]).empty() ? no_index
                                                          : groups.insert(trim(values[d])));
    }
    if (!options.time_field.empty()) {
        const auto times = field_times(records, input, options.time_field, journal);
        for (const Index d : targets.documents) ties.times.push_back(times[d]);
    }
    return ties;
}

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

std::string summary_of(const FitRequest& request, const FitOutcome& outcome, const Targets& targets,
                       const Featurizer& featurizer) {
    const TrainOptions& options = request.options;
    std::string summary = fmt::format("{}, on {}\n", outcome.description,
                                      counted(request.examples.size(), "example"));
    if (classifies(options.svm.type)) summary += describe_classes(targets);
    if (const auto& words = featurizer.words())
        summary += describe_terms(*words, !outcome.trained.feature_weights.empty());
    summary += outcome.estimate.text;
    if (!outcome.estimate.figures.is_null() && request.texts && options.time_field.empty() &&
        options.group_field.empty())
        summary +=
            "Later documents, or other people's, often do worse; test that with --time-field or "
            "--group-field\n";
    return summary;
}

Json facts_of(const FitRequest& request, const FitOutcome& outcome) {
    Json::Object facts{{"solver", name_of(request.solver)}, {"examples", request.examples.size()}};
    facts.insert(facts.end(), outcome.trained.facts.begin(), outcome.trained.facts.end());
    facts.emplace_back("held_out", outcome.estimate.figures);
    if (request.options.balanced || !request.options.class_weights.empty())
        facts.emplace_back("class_weights", request.class_weights);
    if (!request.examples.counts.empty()) facts.emplace_back("weighted", true);
    return facts;
}

std::string suspects_csv(std::span<const Suspect> suspects, const Collection& collection,
                         const Targets& targets) {
    constexpr std::size_t quoted_bytes = 500;
    std::string text =
        fmt::format("{}id,label,label_score,suggested,suggested_score,text\n", byte_order_mark);
    for (const Suspect& suspect : suspects) {
        const Index d = targets.documents[suspect.row];
        const std::string labels = shown_labels(collection.records.labels[d]);
        CsvRow(text)
            .text(collection.records.ids[d])
            .text(labels)
            .number(suspect.own_score)
            .text(targets.names[suspect.suggested])
            .number(suspect.score)
            .text(printable(collection.texts.text_of(d), quoted_bytes))
            .end();
    }
    return text;
}

}  // namespace

Training train(Input input, const TrainOptions& options, Context& context) {
    const SvmType type = options.svm.type;
    for (const std::string& field : {options.group_field, options.time_field, options.weight_field})
        keep_field(field, input);
    prepare_input(input, context);
    Reader reader(
        input,
        type == SvmType::one_class || options.labels_from ? LabelUse::ignored : LabelUse::required,
        context.journal, context.seed);
    // Vectors may yet prove unlike texts, but only where the options suit either solver.
    const bool texts = !reader.holds_vectors();
    const Solver likely = choose_solver(options, true);
    check_options(options, likely, !texts);
    const bool tuned = texts && likely == Solver::linear && !(options.solver && options.cost);
    Collection collection = read_for_training(reader, input, options, likely, tuned, context);

    const Records& records = collection.records;
    const Targets targets =
        read_targets(records, weights_of(records, input, options, reader.name()), type,
                     reader.name(), context.journal);
    Examples examples = examples_of(std::exchange(collection.vectors, {}), targets);
    const FitRequest request{
        .options = options,
        .solver = choose_solver(options, texts || are_like_text(examples)),
        .examples = examples,
        .classes = targets.names,
        .class_weights = weigh_classes(options, targets.names, examples),
        .ties =
            [&] { return ties_of(examples, targets, records, input, options, context.journal); },
        .texts = texts,
        .tuned_for_text = tuned,
        .source = reader.name()};
    note_unused_options(options, request.solver, context.journal);
    Featurizer featurizer;
    if (collection.vectorizer) {
        featurizer = Featurizer(std::move(*collection.vectorizer));
    } else {
        const Rows given = examples.features.joined();
        featurizer = Featurizer(given->host(), options.scale);
        examples.features = Features::of(featurizer.apply(given));
    }

    begin_training(request, records.kept, context);
    const FitOutcome outcome = fit_model(request, context);
    const Trained& trained = outcome.trained;
    if (!trained.feature_weights.empty()) featurizer.reweigh(trained.feature_weights);
    std::string summary = summary_of(request, outcome, targets, featurizer);
    return {.predictor = Predictor({.featurizer = std::move(featurizer),
                                    .scorer = trained.scorer,
                                    .rule = outcome.rule,
                                    .classes = targets.names,
                                    .class_sizes = sizes_to_store(examples),
                                    .training = facts_of(request, outcome)}),
            .search = outcome.search,
            .summary = std::move(summary),
            .suspects = suspects_csv(outcome.suspects, collection, targets)};
}

}  // namespace lexatlas
