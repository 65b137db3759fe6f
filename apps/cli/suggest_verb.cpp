#include "apps/cli/job.hpp"
#include "apps/cli/shared_options.hpp"
#include "apps/cli/verbs.hpp"
#include "pipeline/learning/suggesting.hpp"

namespace lexatlas::cli {

void run_suggest(Arguments arguments) {
    CommandLine command_line(
        "lexatlas suggest posts.jsonl --count 50\n\n"
        "Usage: lexatlas suggest INPUT...\n"
        "Lists the unlabelled documents that are most worth labelling next, going by those that "
        "have labels, if any do.");
    Path output = "-";
    Input input;
    FeatureOptions features;
    std::size_t count = 20;
    command_line.option("count", "N", "how many to list; default: 20",
                        [&](const Value& value) { count = value.count(1); });
    add_output_option(command_line, "FILE", "JSON Lines, or CSV if it ends in .csv", output);
    add_meaning_options(command_line, features.meaning);
    add_input_options(command_line, input);
    add_feature_options(command_line, features);
    Job job(command_line);
    take_inputs(command_line.parse(arguments), output, input);

    OutputFile& file = job.files().writes(output);
    Context& context = job.start(input, features);
    Pile pile(input, features, context);
    const std::vector<Index> chosen = suggest_documents(pile, count, context);
    job.write([&] {
        write_suggestions(pile.records(), chosen, input.keep_fields, file);
        file.commit();
    });
    job.finish();
}

}  // namespace lexatlas::cli
