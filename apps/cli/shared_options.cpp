#include "apps/cli/shared_options.hpp"
#include "core/model_file.hpp"
#include "corpora/io/text.hpp"
#include "pipeline/table_writer.hpp"

namespace lexatlas::cli {
namespace {

void append_names(const Value& value, std::vector<std::string>& names) {
    for (const Value& item : value.list()) names.push_back(item.text);
}

char character(const Value& value) {
    if (value.text == "tab" || value.text == "\\t") return '\t';
    if (value.text.size() != 1 || value.text == "\n" || value.text == "\r")
        value.refuse("one ASCII character");
    return value.text.front();
}

std::pair<std::size_t, std::size_t> range_of(const Value& value, std::size_t most) {
    const std::vector<Value> ends = value.list('-');
    if (ends.size() > 2) value.refuse("a range such as 1-2");
    const std::size_t first = ends.front().count(1, most);
    return {first, ends.back().count(first, most)};
}

/// As in scikit-learn: a whole number counts documents, and one with a point is a share.
DocumentCount document_count(const Value& value) {
    if (value.text.find_first_of(".eE") == std::string::npos)
        return {.value = static_cast<double>(value.count())};
    if (value.not_negative() > 1)
        value.refuse("a whole number of documents, or a share from 0.0 to 1.0");
    return {.value = value.number(), .is_share = true};
}

void add_vectors_option(CommandLine& command_line, MeaningOptions& meaning) {
    command_line.option("vectors", "FILE",
                        "your own embeddings, as .npy: one row for each document",
                        [&](const Value& value) { meaning.vectors.paths = {value.text}; });
}

void add_encoder_option(CommandLine& command_line, std::string help, MeaningOptions& meaning) {
    command_line.option("encoder", "NAME", std::move(help), [&](const Value& value) {
        if (value.text.empty()) value.refuse("a name or a folder");
        meaning.encoder = value.text;
    });
}

}  // namespace

void prepare_for_answers(const OutputFile& output, Input& input) {
    input.answer_every_line = true;
    if (table_format_of(output) >= TableFormat::xlsx) keep_all_fields(input);
}

void add_output_option(CommandLine& command_line, std::string value_name, std::string help,
                       Path& output) {
    command_line.option("output,o", std::move(value_name), std::move(help),
                        [&](const Value& value) { output = value.text; });
}

void add_names_option(CommandLine& command_line, Path& names) {
    command_line.option("names", "FILE", "names, splits and moves, as map.html exports them",
                        [&](const Value& value) { names = value.text; });
}

void add_level_option(CommandLine& command_line, std::optional<std::size_t>& level) {
    command_line.option("level", "N", "of the map's topics, 0 the broadest; default: the clusters'",
                        [&](const Value& value) { level = value.count(); });
}

void add_table_options(CommandLine& command_line, Input& input) {
    command_line.flag("no-header", "a table's first row is data", input.header, false);
    command_line.option("delimiter", "CHAR", "or tab; default: whichever of , ; | and tab fits",
                        [&](const Value& value) { input.delimiter = character(value); });
    command_line.option("quote", "CHAR", "or none; default: \"", [&](const Value& value) {
        input.quote = value.text == "none" ? std::nullopt : std::optional(character(value));
    });
    command_line.flag("escapes", "cells have backslash escapes, as in a database's dump",
                      input.escapes);
    command_line.option("sheet", "NAME",
                        "of a spreadsheet, or its number; default: the first with a text column",
                        [&](const Value& value) { input.sheet = value.text; });
    command_line.option("decimal", "MARK", "point or comma, for numbers; default: whichever fits",
                        [&](const Value& value) {
                            if (value.text != "point" && value.text != "comma")
                                value.refuse("point or comma");
                            input.decimal_mark = value.text == "point" ? '.' : ',';
                        });
    command_line.option("encoding", "NAME", "default: the byte-order mark's, else UTF-8",
                        [&](const Value& value) { input.encoding = value.text; });
}

void add_input_options(CommandLine& command_line, Input& input) {
    command_line.section("Input");
    command_line.option("format", "NAME",
                        "jsonl, json, csv, tsv, xlsx, xls, ods, parquet, arrow, lines, fasttext, "
                        "mbox, libsvm, npy, npz, or for "
                        "one document a file: text, html, pdf, docx, mail, pptx, odt, epub, "
                        "subtitles; default: from the file",
                        [&](const Value& value) { input.format = value.choice<InputFormat>(); });
    command_line.option("text-field", "LIST", "the fields to read, by name or by number from 1",
                        [&](const Value& value) { append_names(value, input.text_fields); });
    command_line.option("label-field", "LIST",
                        "one, or several of 0/1; default: label, class, category or the like",
                        [&](const Value& value) { input.label_field = value.text; });
    command_line.option("id-field", "NAME", "default: id, else the record's number",
                        [&](const Value& value) { input.id_field = value.text; });
    command_line.option("keep-fields", "LIST", "fields to copy to the results",
                        [&](const Value& value) { append_names(value, input.keep_fields); });
    command_line.option("label-separator", "CHAR", "splits a field that holds several labels",
                        [&](const Value& value) {
                            input.label_separator =
                                value.text == "newline" ? '\n' : character(value);
                        });
    command_line.option("labels", "FILE", "one label a line, for .npy and .npz",
                        [&](const Value& value) { input.labels_file = value.text; });
    command_line.option(
        "where", "FIELD=VALUE", "only these rows; may be repeated", [&](const Value& value) {
            const std::size_t equals = value.text.find('=');
            if (equals == std::string::npos) value.refuse("FIELD=VALUE");
            input.where.emplace_back(value.text.substr(0, equals), value.text.substr(equals + 1));
        });
    command_line.option("sample", "N", "only N rows, drawn at random",
                        [&](const Value& value) { input.sample = value.count(1); });
    add_table_options(command_line, input);
    command_line.flag("skip-bad", "go on past records that cannot be read", input.skip_bad);
}

void add_feature_fields_option(CommandLine& command_line, Input& input) {
    command_line.option("feature-fields", "LIST",
                        "numbers and categories to use, alone or beside the text",
                        [&](const Value& value) { append_names(value, input.feature_fields); });
}

void add_feature_options(CommandLine& command_line, FeatureOptions& features) {
    command_line.section("Terms");
    TermOptions& terms = features.terms;
    command_line.option("ngrams", "A-B", "terms are runs of A to B words", [&](const Value& value) {
        std::tie(terms.min_ngram, terms.max_ngram) = range_of(value, TermOptions::most_words);
        features.words_given = true;
    });
    command_line.option("char-ngrams", "A-B", "and runs of A to B characters, or none",
                        [&](const Value& value) {
                            if (value.text != "none")
                                std::tie(terms.min_characters, terms.max_characters) =
                                    range_of(value, TermOptions::most_characters);
                            features.characters_given = true;
                        });
    command_line.option("stem", "", "reduce words to their stems; the default for maps",
                        [&](const Value&) { features.stem = true; });
    command_line.option("no-stem", "", "leave words whole",
                        [&](const Value&) { features.stem = false; });
    command_line.flag("strip-quotes", "drop the earlier messages that a reply quotes",
                      terms.strip_quotes);
    command_line.option("min-df", "N",
                        "drop terms in fewer documents (5) or a smaller share (0.01)",
                        [&](const Value& value) { features.min_df = document_count(value); });
    command_line.option("max-df", "N", "drop terms in more documents or a larger share",
                        [&](const Value& value) { features.max_df = document_count(value); });
    command_line.option("max-features", "N", "keep only the commonest terms",
                        [&](const Value& value) { features.max_features = value.count(1); });
    command_line.option("stop-words", "LIST",
                        "none, auto, a file, or auto,FILE; default: auto for maps, else none",
                        [&](const Value& value) { append_names(value, features.stop_words); });
    command_line.option("language", "LIST",
                        "for stop words and stems, such as en,de; default: from the texts",
                        [&](const Value& value) { append_names(value, features.languages); });
    command_line.flag("sublinear", "weigh by 1 + ln(count), which is the default",
                      features.sublinear);
    command_line.flag("no-sublinear", "weigh by the count", features.sublinear, false);
    command_line.flag("no-smooth-idf", "do not add 1 to document frequencies", features.smooth_idf,
                      false);
}

void add_encoder_options(CommandLine& command_line, MeaningOptions& meaning) {
    add_encoder_option(command_line,
                       "on the Hugging Face hub, or a folder; default: by the texts' language",
                       meaning);
    command_line.option(
        "prefix", "TEXT", "put before each text; default: what the encoder wants",
        [&](const Value& value) { repair_utf8(meaning.prefix.emplace(value.text)); });
}

void add_meaning_options(CommandLine& command_line, MeaningOptions& meaning) {
    command_line.section("Meaning");
    command_line.flag("meaning", "add a sentence encoder to the words; --encoder implies it",
                      meaning.encode);
    add_encoder_options(command_line, meaning);
    add_vectors_option(command_line, meaning);
}

void add_stored_meaning_options(CommandLine& command_line, MeaningOptions& meaning) {
    add_encoder_option(command_line, "the folder of the model's encoder, if it has moved", meaning);
    add_vectors_option(command_line, meaning);
}

void take_inputs(const std::vector<std::string>& arguments, const Path& output, Input& input) {
    if (arguments.empty()) throw UsageError("no input; name a file or a folder, or - for a pipe");
    if (output.empty()) throw UsageError("no output; name one with -o");
    input.paths.assign(arguments.begin(), arguments.end());
}

Path take_model_and_inputs(const std::vector<std::string>& arguments, const Path& output,
                           Input& input) {
    if (arguments.size() < 2)
        throw UsageError("name a model, and then a file or a folder, or - for a pipe");
    take_inputs({arguments.begin() + 1, arguments.end()}, output, input);
    return model_path(arguments.front());
}

}  // namespace lexatlas::cli
