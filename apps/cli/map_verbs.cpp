#include <fmt/format.h>

#include "apps/cli/job.hpp"
#include "apps/cli/shared_options.hpp"
#include "apps/cli/verbs.hpp"
#include "pipeline/map_folder.hpp"
#include "pipeline/result_rows.hpp"

namespace lexatlas::cli {
namespace {

void add_map_options(CommandLine& command_line, MapOptions& map) {
    command_line.option("clusters", "K", "default: from the number of documents",
                        [&](const Value& value) { map.clusters = value.count(1); });
    command_line.option(
        "map", "COLUMNSxROWS", "default: from the number of documents", [&](const Value& value) {
            const std::vector<Value> sides =
                Value{.option = value.option, .text = ascii_lower(value.text)}.list('x');
            if (sides.size() != 2) value.refuse("a size such as 32x24");
            map.columns = sides[0].count(1, MapOptions::max_side);
            map.rows = sides[1].count(1, MapOptions::max_side);
        });
    command_line.option("grid", "SHAPE", "hex (the default) or rect",
                        [&](const Value& value) { map.shape = value.choice<GridShape>(); });
    command_line.option("epochs", "N", "default: 20",
                        [&](const Value& value) { map.epochs = value.count(1, 100'000); });
}

}  // namespace

void run_cluster(Arguments arguments) {
    CommandLine command_line(
        "lexatlas cluster posts.jsonl -o map --clusters 20\n\n"
        "Usage: lexatlas cluster INPUT... -o FOLDER\n"
        "Finds the topics of a collection, and lays them out on a map.");
    Path folder;
    Input input;
    ClusterOptions options;
    add_output_option(command_line, "FOLDER",
                      "for map.json, documents.csv, clusters.csv and map.model", folder);
    add_map_options(command_line, options.map);
    add_input_options(command_line, input);
    add_feature_options(command_line, options.features);
    Job job(command_line);
    take_inputs(command_line.parse(arguments), folder, input);

    MapFolder files(folder, input.paths);
    Context& context = job.start(input.paths);
    const Atlas atlas = cluster(input, options, context);
    job.write([&] { files.write(atlas); });
    job.finish({{"model", atlas.map.describe()}, {"epochs", options.map.epochs}});
    if (!job.quiet()) print(cluster_table(atlas));
    context.journal.note(fmt::format("mapped {} to {}", counted(atlas.documents.size(), "document"),
                                     folder.string()));
}

void run_place(Arguments arguments) {
    CommandLine command_line(
        "lexatlas place map/map.model new.jsonl -o placed.csv\n\n"
        "Usage: lexatlas place MODEL INPUT...\n"
        "Gives each document its unit and cluster on a stored map.");
    Path output = "-";
    Input input;
    add_output_option(command_line, "FILE", "JSON Lines, or CSV if it ends in .csv", output);
    add_input_options(command_line, input);
    Job job(command_line);
    const Path model = take_model_and_inputs(command_line.parse(arguments), output, input);

    OutputFile file(output, with(input.paths, model));
    Context& context = job.start(with(input.paths, model));
    const TopicMap map = TopicMap::load(ModelReader(model));
    map.place(input, PlacementWriter(file, map, input.keep_fields), context);
    file.commit();
    job.finish();
}

}  // namespace lexatlas::cli
