#include "pipeline/training.hpp"

#include <fmt/format.h>

#include "core/csv_row.hpp"
#include "core/names.hpp"
#include "features/collection.hpp"
#include "features/featurizer.hpp"
#include "pipeline/fields.hpp"
#include "pipeline/fitting.hpp"
#include "pipeline/identity.hpp"
#include "pipeline/targets.hpp"
#include "pipeline/topic_map.hpp"
#include "svm/linear/linear_trainer.hpp"
#include "svm/smo/fitting.hpp"

namespace lexatlas {
namespace {

Work forecast_of(const TrainOptions& options, std::optional<Solver> solver, bool tuned,
                 const InputSize& size) {
    constexpr std::size_t default_axis = 7;
    if (solver == Solver::linear || !solver)
        return tuned ? linear_forecast(1.5 * size.bytes, LinearOptions::text_tolerance, 2)
                     : linear_forecast(size.bytes / 8, LinearOptions{}.tolerance, 1);
    if (solver == Solver::lp) return {};
    std::size_t fits = options.probability ? 4 : 1;
    if (const auto& search = options.search) {
        const auto length = [](const std::vector<double>& axis) {
            return axis.empty() ? default_axis : axis.size();
        };
        fits += length(search->costs) * length(search->gammas) * (search->folds - 1);
    }
    return training_forecast(size.documents, fits);
}

std::vector<double> class_weights(const TrainOptions& options, const Targets& targets) {
    std::vector<double> weights = column_totals(targets.classes);
    for (double& weight : weights)
        weight = options.balanced ? static_cast<double>(targets.classes.nonzeros()) /
                                        static_cast<double>(weights.size()) / weight
                                  : 1;
    const StringSet classes(targets.names);
    for (const auto& [label, weight] : options.class_weights) {
        Index c = classes.find(label);
        if (c == no_index) c = classes.find(canonical_label(label));
        if (c == no_index)
            throw UsageError(
                fmt::format("--class-weight: no class is called \"{}\"", printable(label)));
        weights[c] *= weight;
    }
    return weights;
}

/// An example with several labels weighs as much as the heaviest.
Examples examples_of(const Rows& vectors, const Targets& targets, std::span<const double> weights) {
    const bool all = targets.documents.size() == vectors->shape().rows;
    Examples examples{
        .features = Features::of(all ? vectors : select_rows(vectors, targets.documents)),
        .classes = targets.classes,
        .values = targets.values,
        .weights = std::vector<float>(targets.documents.size(), weights.empty() ? 1 : 0),
        .multi_label = targets.multi_label()};
    for (std::size_t row = 0; row < examples.classes.rows(); ++row) {
        for (const Index c : examples.classes.row(row).columns)
            examples.weights[row] = std::max(examples.weights[row], static_cast<float>(weights[c]));
    }
    return examples;
}

void check_classes(const Targets& targets, Solver solver, const std::string& source,
                   Journal& journal) {
    if (solver == Solver::smo && targets.multi_label())
        throw Error(
            source +
            ": has documents with several labels, and --solver smo takes one; try --solver linear");
    if (solver == Solver::smo) return;
    if (targets.classes.width == 1)
        throw Error(
            source +
            ": all examples are of one class; a classifier needs two, so check --label-field");
    std::vector<std::string> lonely;
    for (std::size_t c = 0; const double size : column_totals(targets.classes)) {
        if (size == 1) lonely.emplace_back(targets.names[c]);
        ++c;
    }
    if (!lonely.empty())
        journal.warn(fmt::format("there is only one example of {}, which no fold can test",
                                 quoted_list(lonely)));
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
    keep_field(options.group_field, input);
    keep_field(options.time_field, input);
    prepare_input(input, context);
    Reader reader(
        input,
        type == SvmType::one_class || options.labels_from ? LabelUse::ignored : LabelUse::required,
        context.journal, context.seed);
    const std::optional<Solver> asked = solver_asked_for(options);
    check_options(options, asked, reader.holds_vectors());
    const bool tuned = !reader.holds_vectors() &&
                       asked.value_or(Solver::linear) == Solver::linear &&
                       !(options.solver && options.cost);
    CollectionPlan plan{
        .purpose = tuned ? Purpose::classify_best : Purpose::classify,
        .forecast = [&](const InputSize& size) { return forecast_of(options, asked, tuned, size); },
        .sample_texts = options.find_suspects};
    if (const TopicMap* map = options.labels_from) {
        map->featurizer().check(reader);
        plan.prepare = [&, map](DocumentBatch& batch) { map->label(batch, reader.name()); };
    }
    Collection collection = read_collection(reader, options.features, plan, context);

    const Targets targets = read_targets(collection.records, type, reader.name(), context.journal);
    const std::vector<double> weights = class_weights(options, targets);
    Examples examples = examples_of(std::exchange(collection.vectors, {}), targets, weights);
    const DeviceRows::Shape shape = examples.features.shape();
    const bool like_text = tuned || examples.multi_label ||
                           (shape.width > 1000 && 20 * shape.nonzeros < shape.rows * shape.width);
    const Solver solver = asked.value_or(like_text ? Solver::linear : Solver::smo);
    note_unused_options(options, solver, context.journal);
    check_classes(targets, solver, reader.name(), context.journal);
    Predictor::Parts parts{.classes = targets.names};
    if (collection.vectorizer) {
        parts.featurizer = Featurizer(std::move(*collection.vectorizer));
    } else {
        const Rows given = examples.features.joined();
        parts.featurizer = Featurizer(given->host(), options.scale);
        examples.features = Features::of(parts.featurizer.apply(given));
    }

    const FitRequest request{.options = options,
                             .solver = solver,
                             .examples = examples,
                             .class_weights = weights,
                             .ties =
                                 [&] {
                                     return ties_of(examples, targets, collection.records, input,
                                                    options, context.journal);
                                 },
                             .tuned_for_text = tuned,
                             .source = reader.name()};
    begin_training(request, collection.records.kept, context);
    FitOutcome outcome =
        (solver == Solver::smo ? fit_kernel_machine : fit_scoring_machine)(request, context);

    std::string summary =
        fmt::format("{}, on {}\n", outcome.description, counted(examples.size(), "example"));
    if (!outcome.feature_weights.empty()) parts.featurizer.reweigh(outcome.feature_weights);
    if (const auto& words = parts.featurizer.words())
        summary += describe_terms(*words, !outcome.feature_weights.empty());
    if (!outcome.estimate.empty()) summary += outcome.estimate + '\n';
    if (!outcome.estimate.empty() && tuned && options.time_field.empty() &&
        options.group_field.empty())
        summary +=
            "Later documents, or other people's, often do worse; test that with --time-field or "
            "--group-field\n";
    for (const double size : column_totals(targets.classes))
        parts.class_sizes.push_back(static_cast<Index>(size));
    outcome.facts.insert(outcome.facts.begin(),
                         {{"solver", name_of(solver)}, {"examples", examples.size()}});
    if (options.balanced || !options.class_weights.empty())
        outcome.facts.emplace_back("class_weights", weights);
    parts.training = std::move(outcome.facts);
    parts.machine = std::move(outcome.machine);
    return {.predictor = Predictor(std::move(parts)),
            .search = std::move(outcome.search),
            .summary = std::move(summary),
            .suspects = suspects_csv(outcome.suspects, collection, targets)};
}

}  // namespace lexatlas
