#include "pipeline/training.hpp"

#include <fmt/format.h>

#include "core/statistics.hpp"
#include "features/columns/field_fitting.hpp"
#include "features/given_vectors.hpp"
#include "pipeline/fields.hpp"
#include "pipeline/identity.hpp"
#include "pipeline/training_documents.hpp"
#include "pipeline/training_rejector.hpp"
#include "pipeline/training_summary.hpp"
#include "pipeline/weights.hpp"

namespace lexatlas {
namespace {

/// The rows are copied only where some documents are left out.
Examples examples_of(const Features& documents, const Targets& targets) {
    const bool all = targets.documents.size() == documents.rows();
    Examples examples{.features = all ? documents : documents.select(targets.documents),
                      .classes = targets.classes,
                      .values = targets.values,
                      .weights = targets.counts,
                      .counts = targets.counts,
                      .multi_label = targets.multi_label(),
                      .allows_none = targets.allows_none};
    examples.weights.resize(targets.documents.size(), 1);
    return examples;
}

/// Takes the classes' names, which are the last documents, out of the targets. They test nothing.
std::vector<Guess> take_names(std::size_t first_name, Targets& targets) {
    const std::size_t count =
        std::ranges::lower_bound(targets.documents, first_name) - targets.documents.begin();
    std::vector<Guess> names;
    for (std::size_t i = count; i < targets.documents.size(); ++i)
        names.push_back(
            {.row = targets.documents[i], .class_number = targets.classes.row(i).columns.front()});
    if (names.empty()) return names;
    targets.documents.resize(count);
    targets.counts.resize(std::min(count, targets.counts.size()));
    targets.classes = select_rows(targets.classes, sequence(count));
    return names;
}

void warn_of_unlisted(const Targets& targets, std::span<const Guess> names, Journal& journal) {
    std::vector<std::string> unlisted;
    for (Index c = 0; c < targets.names.size() && !names.empty(); ++c) {
        if (std::ranges::count(names, c, &Guess::class_number) == 0)
            unlisted.emplace_back(targets.names[c]);
    }
    if (!unlisted.empty())
        journal.warn(fmt::format(
            "--classes does not list {}, which the documents have and the model gets too",
            quoted_list(unlisted)));
}

struct KeptExamples {
    Exemplars exemplars{};
    std::vector<Index> documents{};
};

/// The examples first, and guesses while there is room; of too many, an even sample.
KeptExamples exemplars_of(const Collection& collection, const Features& documents,
                          const Targets& targets, std::span<const Guess> guesses, bool with_text) {
    KeptExamples kept;
    const auto keep_some = [&](std::size_t count, const auto& label_of, const auto& row_of,
                               bool guessed) {
        const std::size_t wanted = std::min(count, Exemplars::most - kept.exemplars.size());
        for (std::size_t i = 0; i < wanted; ++i) {
            const std::size_t at = count * i / wanted;
            const Index d = row_of(at);
            const std::string label(label_of(at));
            kept.documents.push_back(d);
            kept.exemplars.add({.id = collection.records.ids[d],
                                .label = label,
                                .text = with_text ? collection.texts.text_of(d) : "",
                                .guessed = guessed},
                               documents.dense->host().row(d).values);
        }
    };
    keep_some(
        targets.documents.size(),
        [&](std::size_t i) {
            return shown_labels(collection.records.labels[targets.documents[i]]);
        },
        [&](std::size_t i) { return targets.documents[i]; }, false);
    keep_some(
        guesses.size(), [&](std::size_t i) { return targets.names[guesses[i].class_number]; },
        [&](std::size_t i) { return guesses[i].row; }, true);
    return kept;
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
    for (double& weight : weights) weight = options.balanced && weight > 0 ? mean / weight : 1;
    const StringSet classes(names);
    for (const auto& [label, weight] : options.class_weights) {
        Index c = classes.find(label);
        if (c == no_index) c = classes.find(canonical_label(label));
        if (c == no_index && weight == 0) continue;
        if (c == no_index)
            throw UsageError(
                fmt::format("--class-weight: no class is called \"{}\"", printable(label)));
        weights[c] *= weight;
    }
    for (std::size_t row = 0; row < examples.classes.rows(); ++row) {
        double heaviest = examples.classes.row(row).empty() ? 1 : 0;
        for (const Index c : examples.classes.row(row).columns)
            heaviest = std::max(heaviest, weights[c]);
        examples.weights[row] *= static_cast<float>(heaviest);
    }
    return weights;
}

/// As if the examples' weights had a mean of 1.
std::vector<Index> sizes_to_store(const Examples& examples) {
    if (examples.size() == 0) return std::vector<Index>(examples.classes.width);
    double total = 0;
    for (std::size_t row = 0; row < examples.size(); ++row) total += examples.count(row);
    std::vector<Index> sizes;
    for (const double size : examples.class_sizes())
        sizes.push_back(std::lround(size * ratio(examples.size(), total)));
    return sizes;
}

Ties ties_of(const Examples& examples, const Targets& targets, const Records& records,
             const Input& input, const TrainOptions& options, Journal& journal) {
    const auto& [sparse, dense] = examples.features;
    Ties ties;
    if (records.cells.empty()) {
        ties.copies = Copies((dense ? dense : sparse)->host()).kinds();
    } else {
        // Rows with the same categories are no copies of each other, unless their texts are the
        // same too.
        ties.copies =
            sparse ? Copies(examples.features.joined()->host()).kinds() : sequence(examples.size());
    }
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

LabelUse label_use(const TrainOptions& options) {
    if (options.svm.type == SvmType::one_class) return LabelUse::ignored;
    return options.classes.empty() && !options.labels_from ? LabelUse::required
                                                           : LabelUse::optional;
}

/// Fits the scaling to the examples, and applies it.
Featurizer scale_vectors(const TrainOptions& options, Examples& examples, Pool& pool) {
    const Rows given = examples.features.joined();
    Featurizer featurizer(given->host(), options.scale);
    examples.features = Features::of(featurizer.apply(given));
    if (options.has_pool())
        pool.documents = Features::of(featurizer.apply(pool.documents.joined()));
    return featurizer;
}

}  // namespace

Training train(Input input, TrainOptions options, Context& context) {
    const SvmType type = options.svm.type;
    MeaningOptions& meaning = options.features.meaning;
    if (!options.classes.empty() && meaning.has_vectors())
        throw UsageError(
            "--classes needs an encoder for the names; give --encoder in place of --vectors");
    meaning.encode = meaning.encode || !options.classes.empty();
    for (const std::string& field : {options.group_field, options.time_field, options.weight_field})
        keep_field(field, input);
    FieldPlan field_plan = FieldPlan::for_input(input);
    prepare_input(input, context);
    Reader reader(input, label_use(options), context.journal, context.seed);
    check_meaning(meaning, reader);
    // Vectors may yet prove unlike texts, but only where the options suit either solver.
    const bool texts = reader.has_text();
    if (!reader.feature_fields().empty()) std::swap(field_plan.scale, options.scale);
    const Solver likely = choose_solver(options, true);
    check_options(options, likely, reader.holds_vectors());
    const bool tuned = texts && likely == Solver::linear && !(options.solver && options.cost);
    TrainingDocuments read = read_for_training(reader, input, options, likely, tuned, context);

    Collection& collection = read.collection;
    const Records& records = read.own_records();
    std::vector<float> weights = weights_of(records, input, options, reader.name());
    silence_classes(options.class_weights, records, weights);
    if (!weights.empty()) weights.resize(collection.records.size(), 1);
    Targets targets =
        read_targets(collection.records, weights, type, reader.name(), context.journal);
    if (options.has_pool() && targets.multi_label())
        throw UsageError("--unlabelled and --classes are for documents that have one label each");
    if (!options.has_pool() && !targets.unlabelled.empty()) {
        context.journal.warn(fmt::format("left out {} with no label",
                                         counted(targets.unlabelled.size(), "document")));
    }
    Pool pool{.documents = Features::of(std::exchange(collection.vectors, {})),
              .unlabelled = targets.unlabelled,
              .names = take_names(read.first_name, targets)};
    pool.examples = targets.documents;
    warn_of_unlisted(targets, pool.names, context.journal);
    std::optional<Meaning> fitted =
        add_meaning(meaning, collection.to_encode, pool.documents, context);
    auto table = fit_fields(reader, collection.records, field_plan, context.journal);
    if (table && !texts) pool.documents = {};
    if (table) append_columns(std::move(table->rows), pool.documents);

    Examples examples = examples_of(pool.documents, targets);
    if (!options.has_pool() && !fitted) pool.documents = {};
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
        .source = reader.name(),
        .pool = options.has_pool() ? &pool : nullptr};
    note_unused_options(options, request.solver, context.journal);
    Featurizer featurizer;
    if (reader.holds_vectors()) featurizer = scale_vectors(options, examples, pool);
    if (texts) featurizer = Featurizer(std::move(collection.vectorizer).value(), std::move(fitted));
    if (table) featurizer = Featurizer(std::move(featurizer), std::move(table->fields));
    if (texts && !meaning.wanted() && classifies(type)) {
        const InputSize size = reader.expected_size();
        suggest_meaning(examples, ratio(size.bytes, size.documents), context.journal);
    }

    begin_training(request, records.kept, context);
    const FitOutcome outcome = fit_model(request, context);
    const Trained& trained = outcome.trained;
    if (!trained.feature_weights.empty()) featurizer.reweigh(trained.feature_weights);
    std::string summary = training_summary(request, outcome, targets, featurizer, read.map_labels);
    KeptExamples kept;
    if (featurizer.meaning() && !table && request.solver == Solver::linear)
        kept =
            exemplars_of(collection, pool.documents, targets, trained.guesses, options.with_text);
    return {
        .predictor = Predictor({.featurizer = std::move(featurizer),
                                .scorer = trained.scorer,
                                .rule = outcome.rule,
                                .classes = targets.names,
                                .class_sizes = sizes_to_store(examples),
                                .training = training_facts(request, outcome, read.map_labels),
                                .exemplars = std::move(kept.exemplars),
                                .rejector = fit_rejector(outcome, pool, kept.documents, context)}),
        .search = outcome.search,
        .summary = std::move(summary),
        .suspects = doubted_labels(outcome.suspects, collection, targets)};
}

}  // namespace lexatlas
