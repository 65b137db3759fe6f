#include "pipeline/training_documents.hpp"

#include <fmt/format.h>

#include <atomic>

#include "pipeline/identity.hpp"
#include "pipeline/solver_plan.hpp"
#include "pipeline/weights.hpp"

namespace lexatlas {
namespace {

/// Adds all that a reader has to the documents in memory.
void hold(Reader& reader, const std::function<void(DocumentBatch&)>& prepare, HeldDocuments& held) {
    std::vector<Matrix> parts;
    if (held.vectors.rows() > 0) parts.push_back(std::move(held.vectors));
    reader.stream([&](DocumentBatch batch) {
        prepare(batch);
        return [&, batch = std::move(batch)]() mutable {
            held.records.append(batch.records);
            held.texts.append(batch.texts);
            if (batch.vectors.rows() > 0) parts.push_back(std::move(batch.vectors));
        };
    });
    held.vectors = stack(std::move(parts));
}

/// Files are read as the input is, but none of its other fields is asked of them.
Input unlabelled_input(const std::vector<Path>& paths, Input input, const Context& context) {
    input.paths = paths;
    input.held = nullptr;
    input.label_field = input.id_field = {};
    input.keep_fields = {};
    input.labels_file = Path();
    input.where = {};
    input.sample = 0;
    prepare_input(input, context);
    return input;
}

void hold_unlabelled(Input input, const Reader& labelled, HeldDocuments& held, Context& context) {
    labelled.pass_fields_on(input);
    Reader reader(std::move(input), LabelUse::ignored, context.journal, context.seed);
    if (reader.holds_vectors() != labelled.holds_vectors() ||
        (reader.columns() && labelled.columns() && reader.columns() != labelled.columns())) {
        throw Error(fmt::format("{}: --unlabelled must hold {} like those in {}", reader.name(),
                                labelled.holds_vectors() ? "vectors" : "texts", labelled.name()));
    }
    const auto drop_labels = [](DocumentBatch& batch) {
        batch.records.labels = {.ends = std::vector<std::uint64_t>(batch.records.size())};
    };
    hold(reader, drop_labels, held);
}

void hold_names(std::span<const ClassDescription> classes, HeldDocuments& held) {
    for (const ClassDescription& named : classes) {
        if (named.label.empty()) {
            throw Error(fmt::format(R"(--classes: "{}" has no label; give it one)",
                                    printable(named.description)));
        }
        held.records.ids.push_back("class " + named.label);
        held.records.labels.push_back(named.label);
        held.texts.push_back(named.text());
        for (std::size_t f = 0; f < held.field_names.size(); ++f) held.records.cells.push_back("");
    }
}

/// The vocabulary is made from all of the documents, so they are first brought together.
TrainingDocuments read_together(Reader& reader, const Input& input, const TrainOptions& options,
                                CollectionPlan plan, Context& context) {
    const auto held = std::make_shared<HeldDocuments>();
    held->field_names = reader.feature_fields();
    hold(reader, std::exchange(plan.prepare, [](DocumentBatch&) {}), *held);
    if (held->records.size() == 0 && options.classes.empty())
        throw Error(reader.name() + ": holds no documents");
    TrainingDocuments all;
    if (options.labels_from) all.map_labels = label_by_map(held, reader.name(), options, context);
    all.own = held->records;
    if (!options.unlabelled.empty())
        hold_unlabelled(unlabelled_input(options.unlabelled, input, context), reader, *held,
                        context);
    all.first_name = held->records.size();
    hold_names(options.classes, *held);

    Input all_held{.held = held};
    reader.pass_fields_on(all_held);
    Reader together(all_held, LabelUse::ignored, context.journal, context.seed);
    all.collection = read_collection(together, options.features, plan, context);
    all.collection.records = std::move(held->records);
    return all;
}

}  // namespace

TrainingDocuments read_for_training(Reader& reader, const Input& input, const TrainOptions& options,
                                    Solver solver, bool tuned, Context& context) {
    const TopicMap* map = options.labels_from;
    const MeaningOptions& meaning = options.features.meaning;
    if (map && !map->featurizer().meaning() && !meaning.has_vectors())
        map->featurizer().check(reader);
    std::atomic<std::size_t> read = 0;
    std::atomic<std::size_t> kept = 0;
    const CollectionPlan plan{
        .purpose = tuned ? Purpose::classify_best : Purpose::classify,
        .forecast =
            [&](const InputSize& size) { return forecast_training(options, solver, tuned, size); },
        .sample_texts = options.find_suspects || (meaning.wanted() && options.with_text),
        .prepare =
            [&](DocumentBatch& batch) {
                read += batch.records.size();
                // Given vectors go by the documents' places.
                if (!options.weight_field.empty() && !meaning.has_vectors())
                    drop_weightless(batch, input, options.weight_field);
                kept += batch.records.size();
            }};
    try {
        if (!options.unlabelled.empty() || !options.classes.empty() || map)
            return read_together(reader, input, options, plan, context);
        Collection collection = read_collection(reader, options.features, plan, context);
        const std::size_t count = collection.records.size();
        return {.collection = std::move(collection), .first_name = count};
    } catch (const Error& error) {
        if (read == 0 || kept > 0) throw;
        throw Error(fmt::format("{} (all that were read have the weight 0)", error.what()));
    }
}

}  // namespace lexatlas
