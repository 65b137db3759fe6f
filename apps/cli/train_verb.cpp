#include "apps/cli/job.hpp"
#include "apps/cli/shared_options.hpp"
#include "apps/cli/verbs.hpp"
#include "pipeline/topic_map.hpp"
#include "pipeline/training.hpp"
#include "pipeline/weights.hpp"
#include "views/search_views.hpp"

namespace lexatlas::cli {
namespace {

void take_class_weights(const Value& value, TrainOptions& options) {
    for (const Value& item : value.list()) {
        const std::size_t equals = item.text.rfind('=');
        if (item.text == "balanced") {
            options.balanced = true;
        } else if (equals == std::string::npos) {
            item.refuse("balanced or LABEL=WEIGHT");
        } else {
            options.class_weights[item.text.substr(0, equals)] =
                Value{.option = item.option, .text = item.text.substr(equals + 1)}.not_negative();
        }
    }
}

void add_model_options(CommandLine& command_line, TrainOptions& options) {
    SvmParameters& svm = options.svm;
    command_line.option("solver", "NAME", "linear (the default for text), smo, lssvm or lp",
                        [&](const Value& value) { options.solver = value.choice<Solver>(); });
    command_line.option("task", "NAME", "classification (the default) or regression",
                        [&](const Value& value) {
                            if (value.text != "classification" && value.text != "regression")
                                value.refuse("classification or regression");
                            const bool regression = value.text == "regression";
                            if (regression != regresses(svm.type))
                                svm.type = regression ? SvmType::epsilon_svr : SvmType::c_svc;
                        });
    command_line.option("svm-type", "NAME", "c_svc, nu_svc, one_class, epsilon_svr or nu_svr",
                        [&](const Value& value) { svm.type = value.choice<SvmType>(); });
    command_line.option("kernel", "NAME",
                        "rbf (the default, but for lp), linear, polynomial, sigmoid or precomputed",
                        [&](const Value& value) {
                            options.kernel = value.text == "poly" ? KernelType::polynomial
                                                                  : value.choice<KernelType>();
                        });
    command_line.option("cost,C", "C", "the cost of an error; default: by validation, or 1",
                        [&](const Value& value) { options.cost = value.positive(); });
    command_line.option("gamma", "G", "default: scale, which is 1 / (features x variance)",
                        [&](const Value& value) {
                            options.gamma = value.text == "scale" ? std::nullopt
                                                                  : std::optional(value.positive());
                        });
    command_line.option("degree", "N", "default: 3", [&](const Value& value) {
        svm.kernel.degree = static_cast<int>(value.count());
    });
    command_line.option("coef0", "X", "default: 0",
                        [&](const Value& value) { svm.kernel.coef0 = value.number(); });
    command_line.option("nu", "X", "default: 0.5",
                        [&](const Value& value) { svm.nu = value.fraction(); });
    command_line.option("epsilon", "X", "the error that regression ignores; default: 0.1",
                        [&](const Value& value) { svm.epsilon = value.not_negative(); });
    command_line.option("tolerance", "X", "when to stop; default: by solver",
                        [&](const Value& value) { options.tolerance = value.positive(); });
    command_line.option("method", "NAME", "for lssvm: cholesky, cg or jacobi; default: by size",
                        [&](const Value& value) { options.method = value.choice<Method>(); });
    command_line.option("loss", "NAME", "for linear: squared-hinge (the default) or hinge",
                        [&](const Value& value) { options.loss = value.choice<Loss>(); });
    command_line.option("class-weight", "LIST", "balanced, or factors on C such as spam=3,ham=1",
                        [&](const Value& value) { take_class_weights(value, options); });
    command_line.flag("probability", "make scores probabilities", options.probability);
    command_line.option("scale", "KIND", "for vectors: none (the default), range or standard",
                        [&](const Value& value) { options.scale = value.choice<ScaleKind>(); });
}

void add_validation_options(CommandLine& command_line, TrainOptions& options, Path& suspects) {
    command_line.section("Validation");
    command_line.option("group-field", "NAME",
                        "keep documents that agree in it, such as an author's, in one fold",
                        [&](const Value& value) { options.group_field = value.text; });
    command_line.option("time-field", "NAME", "hold out the latest documents",
                        [&](const Value& value) { options.time_field = value.text; });
    command_line.option("suspects", "FILE",
                        "list the documents whose label is probably wrong, as CSV",
                        [&](const Value& value) {
                            suspects = value.text;
                            options.find_suspects = true;
                        });
}

void add_search_options(CommandLine& command_line, std::optional<SearchOptions>& search) {
    const auto searching = [&]() -> SearchOptions& { return search ? *search : search.emplace(); };
    const auto numbers = [](const Value& value) {
        std::vector<double> list;
        for (const Value& item : value.list()) list.push_back(item.positive());
        return list;
    };
    command_line.section("Search (each of these turns it on)");
    command_line.option("search", "",
                        "choose C and gamma by cross-validation; writes MODEL.search.json and .svg",
                        [=](const Value&) { searching(); });
    command_line.option("grid-C", "LIST", "such as 1,10,100",
                        [=](const Value& value) { searching().costs = numbers(value); });
    command_line.option("grid-gamma", "LIST", "such as 0.1,0.5,2",
                        [=](const Value& value) { searching().gammas = numbers(value); });
    command_line.option("folds", "N", "default: 5",
                        [=](const Value& value) { searching().folds = value.count(2); });
}

}  // namespace

void run_train(Arguments arguments, const std::shared_ptr<Team>& team) {
    CommandLine command_line(
        "lexatlas train labelled.jsonl -o topics.model\n\n"
        "Usage: lexatlas train INPUT... -o MODEL\n"
        "Trains a support vector machine on labelled documents or LIBSVM vectors.");
    Path output;
    Input input;
    TrainOptions options;
    add_output_option(command_line, "MODEL", "the file to write", output);
    Path map_path;
    Path names;
    command_line.option("labels-from", "MAP",
                        "take each document's cluster on this map as its label",
                        [&](const Value& value) { map_path = model_path(value.text); });
    add_names_option(command_line, names);
    add_level_option(command_line, options.level);
    command_line.option("unlabelled", "FILE", "more documents to learn from; may be repeated",
                        [&](const Value& value) { options.unlabelled.emplace_back(value.text); });
    Path classes;
    command_line.option(
        "classes", "FILE",
        "CSV of label and, if you like, description: no document then needs a label",
        [&](const Value& value) { classes = value.text; });
    add_model_options(command_line, options);
    command_line.option("weight-field", "NAME", "how many examples each document counts as",
                        [&](const Value& value) { options.weight_field = value.text; });
    Path weights;
    command_line.option("weights", "FILE", "the same for vectors, with one number a line",
                        [&](const Value& value) { weights = value.text; });
    add_meaning_options(command_line, options.features.meaning);
    command_line.flag("no-text", "keep the examples' text out of a model with meaning",
                      options.with_text, false);
    Path suspects_path;
    add_validation_options(command_line, options, suspects_path);
    add_search_options(command_line, options.search);
    add_input_options(command_line, input);
    add_feature_fields_option(command_line, input);
    add_feature_options(command_line, options.features);
    Job job(command_line, team);
    take_inputs(command_line.parse(arguments), output, input);

    if (map_path.empty() && !names.empty())
        throw UsageError("--names needs --labels-from, the map that they are for");
    if (map_path.empty() && options.level)
        throw UsageError("--level needs --labels-from, the map whose level it is");
    JobFiles& files = job.files();
    for (const Path& path : {map_path, names, weights, classes}) files.reads(path);
    for (const Path& path : options.unlabelled) files.reads(path);
    if (!classes.empty()) options.classes = read_class_list(classes);
    if (!weights.empty()) options.weights = read_weights(weights);
    OutputFile& model = files.writes(output);
    std::optional<TopicMap> map;
    if (!map_path.empty()) {
        options.labels_from = &map.emplace(TopicMap::load(ModelReader(map_path)));
        if (!names.empty()) map->rename(NamesFile::read(names));
        options.level = map->naming().level_of(options.level);
    }
    OutputFile* const suspects = files.may_write(suspects_path);
    const bool searches = options.search && !model.is_in_place();
    OutputFile* const grid = searches ? &files.writes(output.string() + ".search.json") : nullptr;
    OutputFile* const heat_map =
        searches ? &files.writes(output.string() + ".search.svg") : nullptr;
    const Training training = train(input, options, job.start(input, options.features));
    job.write([&] {
        training.predictor.save(model);
        if (training.search && grid && heat_map) {
            grid->write(training.search->to_json().pretty());
            heat_map->write(search_heat_map(*training.search));
            grid->commit();
            heat_map->commit();
        }
        if (suspects) {
            suspects->write(suspects_csv(training.suspects));
            suspects->commit();
        }
        model.commit();
        if (training.search && grid) print(search_table(*training.search));
    });
    if (!job.quiet() && !model.is_in_place()) print(training.summary);
    job.finish({{"model", training.predictor.describe()}});
}

}  // namespace lexatlas::cli
