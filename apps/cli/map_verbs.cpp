#include <fmt/format.h>

#include "apps/cli/job.hpp"
#include "apps/cli/shared_options.hpp"
#include "apps/cli/verbs.hpp"
#include "pipeline/map_folder.hpp"
#include "pipeline/result_rows.hpp"
#include "views/map_views.hpp"

namespace lexatlas::cli {
namespace {

void add_map_options(CommandLine& command_line, ClusterOptions& options) {
    MapOptions& map = options.map;
    command_line.option("clusters", "K", "default: from the documents",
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
    command_line.option("epochs", "N", "default: 20", [&](const Value& value) {
        map.epochs = value.count(1, MapOptions::max_epochs);
    });
    command_line.option("cohesion", "X",
                        "how strongly clusters are kept together on the map; default: 0.25",
                        [&](const Value& value) { map.cohesion = value.not_negative(); });
    command_line.option("distance", "NAME", "for vectors: cosine (the default) or euclidean",
                        [&](const Value& value) { map.distance = value.choice<Distance>(); });
    command_line.option("scale", "KIND", "for vectors: none (the default), range or standard",
                        [&](const Value& value) { options.scale = value.choice<ScaleKind>(); });
    command_line.option("time-field", "NAME", "a field of dates, for each cluster's size over time",
                        [&](const Value& value) { options.time_field = value.text; });
    command_line.flag("no-text", "keep the documents' text out of all that is written",
                      options.with_text, false);
    command_line.flag("keep-footers", "do not ignore passages that many documents repeat",
                      options.features.keep_footers);
}

}  // namespace

void run_cluster(Arguments arguments, const std::shared_ptr<Team>& team) {
    CommandLine command_line(
        "lexatlas cluster posts.jsonl -o map --clusters 20\n\n"
        "Usage: lexatlas cluster INPUT... -o FOLDER\n"
        "Finds the topics of a collection, and lays them out on a map.");
    Path folder;
    Input input;
    ClusterOptions options;
    add_output_option(command_line, "FOLDER", "for map.html, the tables and map.model", folder);
    add_map_options(command_line, options);
    add_meaning_options(command_line, options.features.meaning);
    add_input_options(command_line, input);
    add_feature_options(command_line, options.features);
    Job job(command_line, team);
    take_inputs(command_line.parse(arguments), folder, input);

    const MapFolder files(folder, job.files());
    input.excluded.push_back(folder);
    Context& context = job.start(input, options.features);
    const MappedCollection mapped = cluster(input, options, context);
    job.write([&] { files.write(mapped); });
    job.finish({{"model", mapped.map.describe()}, {"epochs", options.map.epochs}});
    if (!job.quiet()) print(cluster_table(mapped.atlas));
    context.journal.note(fmt::format("mapped {}; open {}",
                                     counted(mapped.atlas.documents.size(), "document"),
                                     (folder / "map.html").string()));
}

void run_place(Arguments arguments) {
    CommandLine command_line(
        "lexatlas place map/map.model new.jsonl -o placed.csv\n\n"
        "Usage: lexatlas place MODEL INPUT...\n"
        "Gives each document its unit and cluster on a stored map.");
    Path output = "-";
    Input input;
    add_output_option(command_line, "FILE", "JSON Lines, or CSV if it ends in .csv", output);
    Path names;
    MeaningOptions meaning;
    add_names_option(command_line, names);
    add_stored_meaning_options(command_line, meaning);
    add_input_options(command_line, input);
    Job job(command_line);
    const Path model = take_model_and_inputs(command_line.parse(arguments), output, input);

    for (const Path& path : {model, names}) job.files().reads(path);
    OutputFile& file = job.files().writes(output);
    Context& context = job.start(input, {.meaning = meaning});
    TopicMap map = TopicMap::load(ModelReader(model));
    if (!names.empty()) map.rename(names);
    map.place(input, meaning,
              PlacementWriter(file, map, input.keep_fields, {.names = !names.empty()}), context);
    file.commit();
    job.finish();
}

}  // namespace lexatlas::cli
