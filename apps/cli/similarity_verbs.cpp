#include "apps/cli/job.hpp"
#include "apps/cli/shared_options.hpp"
#include "apps/cli/verbs.hpp"
#include "corpora/io/text.hpp"
#include "pipeline/duplicates.hpp"
#include "pipeline/similar.hpp"

namespace lexatlas::cli {
namespace {

std::vector<Neighbour> like_text(const SearchedCollection& collection, std::string text,
                                 std::size_t top) {
    repair_utf8(text);
    const auto query = std::make_shared<HeldDocuments>();
    query->texts.push_back(text);
    const Neighbours found = collection.like({.held = query}, top);
    return {found.of(0).begin(), found.of(0).end()};
}

}  // namespace

void run_similar(Arguments arguments) {
    CommandLine command_line(
        "lexatlas similar posts.jsonl --to \"my sourdough will not rise\"\n\n"
        "Usage: lexatlas similar INPUT... --to TEXT\n"
        "Lists the documents that are most like a text, best first, by their words, and with "
        "--meaning by that too.");
    Path output = "-";
    Input input;
    FeatureOptions features;
    std::optional<std::string> text;
    std::optional<std::string> id;
    std::size_t top = 10;
    command_line.option("to", "TEXT", "what to look for",
                        [&](const Value& value) { text = value.text; });
    command_line.option("to-id", "ID", "or one of the documents, which may then be vectors",
                        [&](const Value& value) { id = value.text; });
    command_line.option("top", "K", "how many to list; default: 10",
                        [&](const Value& value) { top = value.count(1); });
    add_output_option(command_line, "FILE", "JSON Lines, or CSV if it ends in .csv", output);
    add_meaning_options(command_line, features.meaning);
    add_input_options(command_line, input);
    add_feature_options(command_line, features);
    Job job(command_line);
    take_inputs(command_line.parse(arguments), output, input);
    if (text.has_value() == id.has_value())
        throw UsageError("say what to look for, with either --to TEXT or --to-id ID");

    OutputFile& file = job.files().writes(output);
    const SearchedCollection collection(input, features, job.start(input, features));
    const std::vector<Neighbour> found =
        text ? like_text(collection, *text, top) : collection.like_document(id.value(), top);
    job.write([&] {
        collection.write(found, input.keep_fields, file);
        file.commit();
    });
    job.finish();
}

void run_duplicates(Arguments arguments) {
    CommandLine command_line(
        "lexatlas duplicates posts.jsonl\n\n"
        "Usage: lexatlas duplicates INPUT...\n"
        "Lists the groups of copies and near copies. Terms are words and their pairs.");
    Path output = "-";
    Input input;
    DuplicateOptions options;
    command_line.option(
        "min-similarity", "X",
        "how alike they must be, up to 1; default: 0.78, 0.85 by meaning, 0.95 for vectors",
        [&](const Value& value) { options.min_similarity = value.fraction(); });
    command_line.flag("exact", "compare every pair, also of over 10,000 documents", options.exact);
    add_output_option(command_line, "FILE", "JSON Lines, or CSV if it ends in .csv", output);
    add_meaning_options(command_line, options.features.meaning);
    add_input_options(command_line, input);
    add_feature_options(command_line, options.features);
    Job job(command_line);
    take_inputs(command_line.parse(arguments), output, input);

    OutputFile& file = job.files().writes(output);
    const Duplicates found = find_duplicates(input, options, job.start(input, options.features));
    job.write([&] {
        write_duplicates(found, input.keep_fields, file);
        file.commit();
    });
    job.finish({{"min_similarity", found.min_similarity}});
}

}  // namespace lexatlas::cli
