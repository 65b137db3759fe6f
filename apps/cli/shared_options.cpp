#include "apps/cli/shared_options.hpp"

namespace lexatlas::cli {
namespace {

void append_names(const Value& value, std::vector<std::string>& names) {
    for (const Value& item : value.list()) names.push_back(item.text);
}

/// As in scikit-learn: a whole number counts documents, and one with a point is a share.
DocumentCount document_count(const Value& value) {
    if (value.text.find_first_of(".eE") == std::string::npos)
        return {.value = static_cast<double>(value.count())};
    if (value.not_negative() > 1)
        value.refuse("a whole number of documents, or a share from 0.0 to 1.0");
    return {.value = value.number(), .is_share = true};
}

}  // namespace

void add_output_option(CommandLine& command_line, std::string value_name, std::string help,
                       Path& output) {
    command_line.option("output,o", std::move(value_name), std::move(help),
                        [&](const Value& value) { output = value.text; });
}

void add_input_options(CommandLine& command_line, Input& input) {
    command_line.section("Input");
    command_line.option("format", "NAME", "jsonl, lines or libsvm; default: from the file",
                        [&](const Value& value) { input.format = value.choice<InputFormat>(); });
    command_line.option("text-field", "LIST", "the fields to read, by name or by number from 1",
                        [&](const Value& value) { append_names(value, input.text_fields); });
    command_line.option("label-field", "NAME", "default: label, class, category or the like",
                        [&](const Value& value) { input.label_field = value.text; });
    command_line.option("id-field", "NAME", "default: id, else the record's number",
                        [&](const Value& value) { input.id_field = value.text; });
    command_line.option("keep-fields", "LIST", "fields to copy to the results",
                        [&](const Value& value) { append_names(value, input.keep_fields); });
    command_line.option("encoding", "NAME", "default: the byte-order mark's, else UTF-8",
                        [&](const Value& value) { input.encoding = value.text; });
    command_line.flag("skip-bad", "go on past records that cannot be read", input.skip_bad);
}

void add_feature_options(CommandLine& command_line, FeatureOptions& features) {
    command_line.section("Terms");
    command_line.option(
        "ngrams", "A-B", "terms are runs of A to B words; default: 1-1", [&](const Value& value) {
            constexpr std::size_t longest = 5;
            const std::vector<Value> ends = value.list('-');
            if (ends.size() > 2) value.refuse("a range such as 1-2");
            features.terms.min_ngram = ends.front().count(1, longest);
            features.terms.max_ngram = ends.back().count(features.terms.min_ngram, longest);
        });
    command_line.option("min-df", "N",
                        "drop terms in fewer documents (5) or a smaller share (0.01)",
                        [&](const Value& value) { features.min_df = document_count(value); });
    command_line.option("max-df", "N", "drop terms in more documents or a larger share",
                        [&](const Value& value) { features.max_df = document_count(value); });
    command_line.option("max-features", "N", "keep only the terms that are in the most documents",
                        [&](const Value& value) { features.max_features = value.count(1); });
    command_line.option("stop-words", "WHICH",
                        "none, auto or a file; default: auto for maps, else none",
                        [&](const Value& value) { features.stop_words = value.text; });
    command_line.option("language", "LIST", "whose stop words auto uses, such as en,de",
                        [&](const Value& value) { append_names(value, features.languages); });
    command_line.flag("no-sublinear", "weigh by the count, not 1 + ln(count)", features.sublinear,
                      false);
    command_line.flag("no-smooth-idf", "do not add 1 to document frequencies", features.smooth_idf,
                      false);
}

void take_inputs(const std::vector<std::string>& arguments, const Path& output, Input& input) {
    if (arguments.empty()) throw UsageError("no input; name a file or a folder, or - for a pipe");
    if (output.empty()) throw UsageError("no output; name one with -o");
    input.paths.assign(arguments.begin(), arguments.end());
    input.excluded.push_back(output);
}

Path take_model_and_inputs(const std::vector<std::string>& arguments, const Path& output,
                           Input& input) {
    if (arguments.size() < 2)
        throw UsageError("name a model, and then a file or a folder, or - for a pipe");
    take_inputs({arguments.begin() + 1, arguments.end()}, output, input);
    input.excluded.emplace_back(arguments.front());
    return model_path(arguments.front());
}

Path model_path(const Path& given) {
    std::error_code ignored;
    return std::filesystem::is_directory(given, ignored) ? given / "map.model" : given;
}

std::vector<Path> with(std::vector<Path> paths, const Path& another) {
    paths.push_back(another);
    return paths;
}

}  // namespace lexatlas::cli
