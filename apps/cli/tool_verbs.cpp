#include <fmt/format.h>

#include "apps/cli/job.hpp"
#include "apps/cli/shared_options.hpp"
#include "apps/cli/verbs.hpp"
#include "pipeline/embedding.hpp"
#include "pipeline/predictor.hpp"
#include "pipeline/report.hpp"
#include "pipeline/topic_map.hpp"
#include "pipeline/vectors.hpp"
#include "views/text_table.hpp"

namespace lexatlas::cli {
namespace {

/// One row for each value, indented by its depth.
void outline(const std::string& name, const Json& value, std::size_t depth,
             std::vector<TextRow>& rows) {
    const std::string text = value.dump();
    if (value.is_null() || text == "[]") return;
    const bool nested = text.starts_with('{') || text.starts_with("[\"");
    rows.push_back({std::string(2 * depth, ' ') + name, nested ? "" : text});
    if (text.starts_with('"')) rows.back().back() = value.text();
    if (text.starts_with('{')) {
        for (const auto& [key, member] : value.members()) outline(key, member, depth + 1, rows);
    } else if (nested) {
        for (std::size_t i = 0; const Json& item : value.items())
            outline(std::to_string(i++), item, depth + 1, rows);
    }
}

/// Adds each class's strongest terms to a description, and returns them as a table.
std::string add_strongest_terms(const Predictor& predictor, std::size_t count,
                                Json::Object& description) {
    Json::Object classes;
    std::vector<TextRow> rows{{"class", "strongest terms"}};
    for (const std::vector<Evidence>& terms : predictor.strongest_terms(count)) {
        const std::string label(predictor.classes().empty() ? "value"
                                                            : predictor.classes()[classes.size()]);
        Json::Array list;
        rows.push_back({label, ""});
        for (const Evidence& evidence : terms) {
            list.emplace_back(Json::Object{{"term", evidence.term}, {"weight", evidence.weight}});
            if (rows.back().back().size() > 75) rows.push_back({"", ""});
            std::string& line = rows.back().back();
            (line += line.empty() ? "" : ", ") += evidence.term;
        }
        classes.emplace_back(label, std::move(list));
    }
    if (classes.empty()) return {};
    description.emplace_back("strongest_terms", std::move(classes));
    return '\n' + text_table(rows, "<");
}

std::string describe_device(const Json& device) {
    std::string text = fmt::format("{:<9}", device["name"].text());
    if (device["available"].flag()) {
        text += device["description"].text();
        if (!device["memory"].is_null())
            text += fmt::format(", {} to work in", format_bytes(device["memory"].count()));
        text += fmt::format("\n         auto: {}\n", device["reason"].text());
    } else {
        text += fmt::format("not available: {}\n", device["reason"].text());
    }
    std::vector<std::string> found;
    for (const Json& library : device["libraries"].items()) {
        if (library["available"].flag()) {
            found.push_back(
                fmt::format("{} {}", library["name"].text(), library["version"].text()));
        } else {
            text += fmt::format("         {}\n", library["reason"].text());
        }
    }
    if (!found.empty()) text += fmt::format("         libraries: {}\n", fmt::join(found, ", "));
    return text;
}

}  // namespace

void run_vectorize(Arguments arguments) {
    CommandLine command_line(
        "lexatlas vectorize posts.jsonl -o posts.npz\n\n"
        "Usage: lexatlas vectorize INPUT... -o FILE\n"
        "Writes TF-IDF vectors, with FILE.vocab, FILE.ids and FILE.classes beside them.");
    Path output;
    Input input;
    FeatureOptions features;
    Path model;
    add_output_option(command_line, "FILE", "for SciPy if it ends in .npz, else LIBSVM data",
                      output);
    command_line.option(
        "model", "MODEL",
        "use this model's vocabulary and weights, and none of the options for terms",
        [&](const Value& value) { model = model_path(value.text); });
    add_input_options(command_line, input);
    add_feature_options(command_line, features);
    command_line.option("norm", "NAME", "l2 (the default), l1 or none",
                        [&](const Value& value) { features.norm = value.choice<Norm>(); });
    Job job(command_line);
    take_inputs(command_line.parse(arguments), output, input);

    job.files().reads(model);
    const VectorFiles files(output, job.files());
    write_vectors(input, features, model, files, job.start(input, features));
    job.finish();
}

void run_embed(Arguments arguments) {
    CommandLine command_line(
        "lexatlas embed posts.jsonl -o posts.npy\n\n"
        "Usage: lexatlas embed INPUT... -o FILE.npy\n"
        "Writes a sentence encoder's vector for each document, with FILE.npy.ids beside them.");
    Path output;
    Input input;
    MeaningOptions meaning;
    add_output_option(command_line, "FILE", "for NumPy: one row of length 1 for each document",
                      output);
    add_encoder_options(command_line, meaning);
    add_input_options(command_line, input);
    Job job(command_line);
    take_inputs(command_line.parse(arguments), output, input);

    const EmbeddingFiles files(output, job.files());
    const EncoderRecord encoder = write_embeddings(input, meaning, files, job.start(input));
    job.finish({{"encoder", encoder.to_json()}});
}

void run_tokenize(Arguments arguments) {
    CommandLine command_line(
        "lexatlas tokenize posts.jsonl\n\n"
        "Usage: lexatlas tokenize INPUT...\n"
        "Prints each document's words as segmented and folded, before stop words and n-grams.");
    Path output = "-";
    Input input;
    add_output_option(command_line, "FILE", "JSON Lines; default: standard output", output);
    std::string encoder;
    command_line.option("encoder", "NAME", "print this encoder's token ids instead",
                        [&](const Value& value) { encoder = value.text; });
    add_input_options(command_line, input);
    Job job(command_line);
    take_inputs(command_line.parse(arguments), output, input);

    OutputFile& file = job.files().writes(output);
    Context& context = job.start(input);
    if (encoder.empty()) {
        write_tokens(input, file, context);
    } else {
        write_token_ids(input, encoder, file, context);
    }
    file.commit();
    job.finish();
}

void run_inspect(Arguments arguments) {
    CommandLine command_line(
        "lexatlas inspect topics.model\n\nUsage: lexatlas inspect MODEL\nDescribes a stored model "
        "or map.");
    bool json = false;
    command_line.flag("json", "as JSON", json);
    std::size_t terms = 8;
    command_line.option("top", "N", "how many of each class's strongest terms to list; default: 8",
                        [&](const Value& value) { terms = value.count(1); });
    const std::vector<std::string> names = command_line.parse(arguments);
    if (names.size() != 1) throw UsageError("name one model");

    const ModelReader file(model_path(names.front()));
    std::optional<Predictor> predictor;
    Json::Object description;
    if (file.kind() == TopicMap::kind) {
        description = TopicMap::load(file).describe().members();
    } else if (file.kind() == Vectorizer::kind) {
        description = {{"kind", file.kind()},
                       {"features", Featurizer::load_for_text(file).words().value().settings()}};
    } else {
        description = predictor.emplace(Predictor::load(file)).describe().members();
    }
    std::vector<TextRow> rows;
    const std::string table = predictor ? add_strongest_terms(*predictor, terms, description) : "";
    for (const auto& [name, value] : description) {
        if (table.empty() || (name != "classes" && name != "strongest_terms"))
            outline(name, value, 0, rows);
    }
    print(json ? Json(description).pretty() : text_table(rows, "<") + table);
}

void run_devices(Arguments arguments) {
    CommandLine command_line(
        "lexatlas devices\n\nLists the devices that can be used, and says why the others cannot.");
    bool json = false;
    command_line.flag("json", "as JSON", json);
    Job job(command_line);  // NOLINT(misc-const-correctness): parsing changes it.
    if (!command_line.parse(arguments).empty()) throw UsageError("devices takes no arguments");

    const Json devices = list_devices(job.options());
    std::string text;
    for (const Json& device : devices.items()) text += describe_device(device);
    print(json ? devices.pretty() : text);
}

}  // namespace lexatlas::cli
