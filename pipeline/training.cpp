#include "pipeline/training.hpp"

#include <fmt/format.h>

#include "core/names.hpp"
#include "features/collection.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/targets.hpp"
#include "pipeline/topic_map.hpp"
#include "svm/fitting.hpp"

namespace lexatlas {
namespace {

std::vector<double> class_weights(const TrainOptions& options, const TrainingSet& data,
                                  const StringList& names) {
    std::vector<double> weights(data.classes(), 1);
    for (std::size_t c = 0; options.balanced && c < data.classes(); ++c) {
        weights[c] = static_cast<double>(data.size()) /
                     static_cast<double>(data.classes() * data.class_size(c));
    }
    const StringSet classes(names);
    for (const auto& [label, weight] : options.class_weights) {
        const Index c = classes.find(canonical_label(label));
        if (c == no_index)
            throw UsageError(
                fmt::format("--class-weight: no class is called \"{}\"", printable(label)));
        weights[c] *= weight;
    }
    return weights;
}

void check_options(const TrainOptions& options, bool vectors) {
    const SvmType type = options.svm.type;
    if (!vectors && options.scale != ScaleKind::none)
        throw UsageError("--scale is for vectors; TF-IDF is scaled already");
    if (!vectors && options.svm.kernel.type == KernelType::precomputed)
        throw UsageError("--kernel precomputed needs LIBSVM data, not text");
    if (options.scale != ScaleKind::none && options.svm.kernel.type == KernelType::precomputed)
        throw UsageError("--scale cannot be applied to a precomputed kernel");
    if (options.search && type == SvmType::one_class)
        throw UsageError("--search needs labels to score by, which one_class has not");
    if ((options.balanced || !options.class_weights.empty()) && type != SvmType::c_svc) {
        throw UsageError(fmt::format("--class-weight is for c_svc, not {}", name_of(type)));
    }
}

std::size_t expected_fits(const TrainOptions& options) {
    constexpr std::size_t default_axis = 7;
    std::size_t fits = options.probability ? 4 : 1;
    if (const auto& search = options.search) {
        const auto length = [](const std::vector<double>& axis) {
            return axis.empty() ? default_axis : axis.size();
        };
        fits += length(search->costs) * length(search->gammas) * (search->folds - 1);
    }
    return fits;
}

Json training_json(const TrainOptions& options, const SvmParameters& parameters,
                   std::size_t examples) {
    return Json::Object{{"solver", name_of(options.solver)},
                        {"examples", examples},
                        {"C", parameters.cost},
                        {"nu", parameters.nu},
                        {"epsilon", parameters.epsilon},
                        {"tolerance", parameters.tolerance},
                        {"class_weights", parameters.class_weights}};
}

}  // namespace

Training train(const Input& input, const TrainOptions& options, Context& context) {
    const SvmType type = options.svm.type;
    Reader reader(
        input,
        type == SvmType::one_class || options.labels_from ? LabelUse::ignored : LabelUse::required,
        context.journal, context.seed);
    check_options(options, reader.holds_vectors());
    const auto forecast = [&](const InputSize& size) {
        return training_forecast(size.documents, expected_fits(options));
    };
    CollectionPlan plan{.purpose = Purpose::classify, .forecast = forecast};
    if (const TopicMap* map = options.labels_from) {
        require_kind(reader, map->is_of_text());
        plan.prepare = [&, map](DocumentBatch& batch) { map->label(batch, reader.name()); };
    }
    Collection collection = read_collection(reader, options.features, plan, context);

    const Targets targets = read_targets(collection.records, type, reader.name(), context.journal);
    TrainingSet data =
        TrainingSet::sorted(collection.vectors, targets.classes,
                            classifies(type) ? targets.names.size() : 1, targets.values);
    collection.vectors.reset();
    Predictor::Parts parts{.vectorizer = std::move(collection.vectorizer),
                           .classes = targets.names};
    if (options.scale != ScaleKind::none) {
        parts.scaling = Scaling(data.vectors->host(), options.scale);
        data.vectors = host_rows(parts.scaling.apply(data.vectors->host()));
    }

    SvmParameters parameters = options.svm;
    parameters.cost = options.cost.value_or(1);
    parameters.kernel.gamma = options.gamma ? *options.gamma : scale_gamma(data.vectors->host());
    check_trainable(data, parameters, reader.name());
    if (classifies(type)) {
        parameters.class_weights = class_weights(options, data, targets.names);
        for (std::size_t c = 0; c < data.classes(); ++c)
            parts.class_sizes.push_back(data.class_size(c));
    }

    std::optional<SearchResult> grid;
    if (std::optional<SearchOptions> axes = options.search) {
        if (options.cost) axes->costs = {*options.cost};
        if (options.gamma) axes->gammas = {*options.gamma};
        grid = search(data, parameters, *axes, context);
        parameters.cost = grid->best().cost;
        parameters.kernel.gamma = grid->best().gamma;
    }
    FoldDealer dealer(context.seed);
    parts.machine =
        fit_machine(data, parameters, options.probability ? &dealer : nullptr, context).machine;
    parts.training = training_json(options, parameters, data.size());
    context.journal.note(fmt::format(
        "trained on {}: {} kernel, C = {:g}, gamma = {:.4g}, {}", counted(data.size(), "example"),
        name_of(parameters.kernel.type), parameters.cost, parameters.kernel.gamma,
        counted(parts.machine.expansion().columns.size(), "support vector")));
    return {.predictor = Predictor(std::move(parts)), .search = std::move(grid)};
}

}  // namespace lexatlas
