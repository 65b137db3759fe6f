#include <fmt/format.h>

#include "apps/cli/job.hpp"
#include "apps/cli/server_options.hpp"
#include "apps/cli/shared_options.hpp"
#include "apps/cli/verbs.hpp"
#include "apps/label/labels_file.hpp"
#include "apps/label/routes.hpp"

namespace lexatlas::cli {
namespace {

/// The map whose topics are the first classes.
struct StartingMap {
    Path path{};
    Path names{};
    std::optional<std::size_t> level{};

    void place(label::Corpus& corpus, const Input& vectors, Context& context) const {
        if (path.empty()) return;
        TopicMap map = TopicMap::load(ModelReader(path));
        if (!names.empty()) map.rename(NamesFile::read(names));
        corpus.place_on(map, map.naming().level_of(level), vectors, context);
    }
};

void warn_of_former_documents(const label::Corpus& corpus, const label::Sheet& sheet,
                              Journal& journal) {
    std::size_t count = 0;
    for (Index d = corpus.size(); d < sheet.size(); ++d) count += sheet.is_labelled(d) ? 1 : 0;
    if (count > 0) {
        journal.warn(fmt::format("{} no longer has {}, which the output keeps", corpus.name,
                                 counted(count, "labelled document")));
    }
    const std::size_t bare = std::ranges::count_if(
        corpus.former_labels, [&](const auto& former) { return former.first < corpus.size(); });
    if (bare > 0) {
        journal.warn(fmt::format("{} no longer has the labels of {}, which the output keeps",
                                 corpus.name, counted(bare, "document")));
    }
}

}  // namespace

void run_label(Arguments arguments) {
    CommandLine command_line(
        "lexatlas label posts.jsonl -o labelled.jsonl\n\n"
        "Usage: lexatlas label INPUT... -o FILE\n"
        "Prints the address of a page on which to label documents, while a model learns from each "
        "answer. The same command goes on where you left off.");
    Path output;
    Input input;
    FeatureOptions features;
    StartingMap map;
    serve::ServerOptions serving{.port = 8081};
    add_output_option(command_line, "FILE",
                      "the labelled documents, as .jsonl or .csv; FILE.sqlite keeps every answer",
                      output);
    command_line.option("map", "MAP", "start from its topics, as classes and as first guesses",
                        [&](const Value& value) { map.path = model_path(value.text); });
    add_names_option(command_line, map.names);
    add_level_option(command_line, map.level);
    add_server_options(command_line, serving);
    add_meaning_options(command_line, features.meaning);
    add_input_options(command_line, input);
    add_feature_options(command_line, features);
    Job job(command_line);
    take_inputs(command_line.parse(arguments), output, input);
    if (map.path.empty() && (!map.names.empty() || map.level))
        throw UsageError("--names and --level need --map, the map that they are for");

    JobFiles& files = job.files();
    for (const Path& path : {map.path, map.names}) files.reads(path);
    const Path ledger_path = label::ledger_path(files.writes(output));
    for (const char* suffix : {"", "-journal"}) files.writes(ledger_path.string() + suffix);
    Context& context = job.start(input, features);
    label::Corpus corpus = label::Corpus::read(input, features.meaning, context);
    map.place(corpus, features.meaning.vectors, context);
    Pile pile({.held = corpus.held}, features, context);

    serve::Server server(serving);
    label::Ledger ledger(ledger_path, output, corpus);
    label::Workbench workbench(corpus, ledger, pile, output, context);
    warn_of_former_documents(corpus, workbench.sheet(), context.journal);
    label::Routes routes(workbench, corpus);
    routes.add_to(server);
    announce_and_run(server);
    context.journal.note(fmt::format("wrote {}: {}", output.string(),
                                     counted(workbench.finish(), "labelled document")));
    job.finish();
}

}  // namespace lexatlas::cli
