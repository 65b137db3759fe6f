#include <fmt/format.h>

#include "apps/cli/job.hpp"
#include "apps/cli/shared_options.hpp"
#include "apps/cli/verbs.hpp"
#include "pipeline/map_files/placement_rows.hpp"
#include "pipeline/map_folder.hpp"
#include "pipeline/named_collection.hpp"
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

/// Whether names suit a map is known only once it is made. If they do not, neither that work is
/// lost, nor an earlier map, which they may be for.
void write_named(MappedCollection& mapped, const NamesFile& names, const MapFolder& files,
                 Journal& journal) {
    try {
        if (!names.edits.empty()) rename(mapped, names, journal);
    } catch (const Error& error) {
        const bool kept = files.holds_a_map();
        if (!kept) files.write(mapped);
        throw Error(fmt::format(
            "{} ({})", error.what(),
            kept ? "the folder keeps its earlier map" : "the map was written without names"));
    }
    files.write(mapped);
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
    std::string tables;
    command_line.option("tables", "FORMAT",
                        "also write them as xlsx or parquet, with the input's columns",
                        [&](const Value& value) {
                            if (value.text != "xlsx" && value.text != "parquet")
                                value.refuse("xlsx or parquet");
                            tables = "." + value.text;
                        });
    Path names_path;
    add_names_option(command_line, names_path);
    add_meaning_options(command_line, options.features.meaning);
    add_input_options(command_line, input);
    add_feature_fields_option(command_line, input);
    add_feature_options(command_line, options.features);
    Job job(command_line, team);
    take_inputs(command_line.parse(arguments), folder, input);

    job.files().reads(names_path);
    MapFolder files(folder, job.files(), input.keep_fields.size());
    const NamesFile names = names_path.empty() ? NamesFile() : NamesFile::read(names_path);
    input.excluded.push_back(folder);
    Context& context = job.start(input, options.features);
    if (!tables.empty())
        files.also_write({folder, tables, input, options.with_text, job.files(), context});
    MappedCollection mapped = map_collection(input, options, context);
    job.write([&] { write_named(mapped, names, files, context.journal); });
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
    add_output_option(command_line, "FILE", table_output_help, output);
    Path names;
    MeaningOptions meaning;
    std::optional<std::size_t> level;
    add_names_option(command_line, names);
    add_level_option(command_line, level);
    add_stored_meaning_options(command_line, meaning);
    add_input_options(command_line, input);
    Job job(command_line);
    const Path model = take_model_and_inputs(command_line.parse(arguments), output, input);

    for (const Path& path : {model, names}) job.files().reads(path);
    OutputFile& file = job.files().writes_table(output);
    Context& context = job.start(input, {.meaning = meaning});
    prepare_for_answers(file, input);
    TopicMap map = TopicMap::load(ModelReader(model));
    if (!names.empty()) map.rename(NamesFile::read(names));
    const PlacementWriter writer(file, map, input.keep_fields,
                                 {.names = !names.empty(), .level = level});
    map.place(input, meaning, writer, context);
    writer.finish(context.journal);
    file.commit();
    job.finish();
}

}  // namespace lexatlas::cli
