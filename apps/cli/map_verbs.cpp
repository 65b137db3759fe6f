#include <fmt/format.h>

#include "apps/cli/job.hpp"
#include "apps/cli/shared_options.hpp"
#include "apps/cli/verbs.hpp"
#include "pipeline/map_files/placement_rows.hpp"
#include "pipeline/map_files/shared_documents.hpp"
#include "pipeline/map_folder.hpp"
#include "pipeline/named_collection.hpp"
#include "pipeline/update/updating.hpp"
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
    command_line.flag("keep-footers", "do not ignore passages that many documents repeat",
                      options.features.keep_footers);
}

/// What `cluster` and `update` write besides the topics.
class FolderOptions {
public:
    explicit FolderOptions(Presentation& presentation) : presentation_(presentation) {}

    void add_to(CommandLine& command_line) {
        command_line.option("time-field", "NAME", "a field of dates, for each cluster's trend",
                            [this](const Value& value) { presentation_.time_field = value.text; });
        command_line.option(
            "period", "NAME", "hour, day, week, month, quarter or year; default: from the dates",
            [this](const Value& value) { presentation_.period = value.choice<Period>(); });
        command_line.flag("no-text", "keep the documents' text out of all that is written",
                          presentation_.with_text, false);
        command_line.option("tables", "FORMAT",
                            "also write them as xlsx or parquet, with the input's columns",
                            [this](const Value& value) {
                                if (value.text != "xlsx" && value.text != "parquet")
                                    value.refuse("xlsx or parquet");
                                extension_ = "." + value.text;
                            });
    }

    void prepare(const Path& folder, const Input& input, MapFolder& files, Job& job,
                 Context& context) const {
        if (presentation_.period != Period::automatic && presentation_.time_field.empty())
            throw UsageError("--period is for dates; name their field with --time-field");
        for (const std::string other : {".xlsx", ".parquet"}) {
            if (other == extension_ || !exists(folder / ("documents" + other))) continue;
            context.journal.warn(fmt::format(
                "{}: its {} tables will be left as they are; add --tables {}, or delete them",
                folder.string(), other, other.substr(1)));
        }
        if (!extension_.empty())
            files.also_write(
                {folder, extension_, input, presentation_.with_text, job.files(), context});
    }

    [[nodiscard]] bool exports_tables() const { return !extension_.empty(); }

private:
    Presentation& presentation_;
    std::string extension_;
};

void tell_of(const Atlas& atlas, const Path& folder, const Job& job, Journal& journal) {
    if (!job.quiet()) print(cluster_table(atlas));
    journal.note(fmt::format("mapped {}; open {}", counted(atlas.documents.size(), "document"),
                             (folder / "map.html").string()));
}

TopicMap load_named(const Path& model, const Path& names) {
    TopicMap map = TopicMap::load(ModelReader(model));
    if (!names.empty()) map.rename(NamesFile::read(names));
    return map;
}

void place_on_page(const EarlierMap& earlier, Input input, const MeaningOptions& meaning,
                   OutputFile& page, Context& context) {
    const UpdateOptions options{
        .meaning = meaning, .presentation = {.with_text = earlier.recipe().presentation.with_text}};
    write_map_page(visit(earlier, std::move(input), options, context).atlas, page);
}

void place_in_rows(const TopicMap& map, Input input, const MeaningOptions& meaning,
                   PlacementFormat::Extras extras, OutputFile& file, Context& context) {
    prepare_for_answers(file, input);
    const PlacementWriter writer(file, map, input.keep_fields, extras);
    map.place(input, meaning, writer, context);
    writer.finish(context.journal);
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
    FolderOptions shown(options.presentation);
    shown.add_to(command_line);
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
    shown.prepare(folder, input, files, job, context);
    options.records_stay = names.edits.empty() && !shown.exports_tables();
    MappedCollection mapped = cluster(input, options, context);
    job.write([&] { write_named(mapped, names, files, context.journal); });
    if (mapped.shared && !team->leads()) mapped.shared->help_to_write();
    job.finish({{"model", mapped.map.describe()}, {"epochs", options.map.epochs}});
    tell_of(mapped.atlas, folder, job, context.journal);
}

void run_update(Arguments arguments) {
    CommandLine command_line(
        "lexatlas update map january.csv february.csv -o map\n\n"
        "Usage: lexatlas update MAP INPUT... -o FOLDER\n"
        "Brings a map up to date with its collection, old documents and new, and says what "
        "changed.\nThe options for fields and times are the map's own, unless you give others.");
    Path folder;
    Input input;
    UpdateOptions options;
    add_output_option(command_line, "FOLDER",
                      "for what `cluster` writes, and changes.csv; it may be the map's", folder);
    FolderOptions shown(options.presentation);
    shown.add_to(command_line);
    Path names;
    add_names_option(command_line, names);
    command_line.flag("meaning", "not needed, since a map keeps its encoder",
                      options.meaning.encode);
    add_stored_meaning_options(command_line, options.meaning);
    add_input_options(command_line, input);
    Job job(command_line);
    const Path model = take_model_and_inputs(command_line.parse(arguments), folder, input);

    job.files().reads(names);
    const TopicMap map = load_named(model, names);
    const EarlierMap earlier{.map = map, .recalled = recall(map, model)};
    earlier.recipe().complete(input, options.presentation);
    MapFolder files(folder, job.files(), input.keep_fields.size());
    input.excluded.insert(input.excluded.end(), {folder, model});
    if (model.filename() == "map.model") input.excluded.push_back(absolute(model).parent_path());
    Context& context = job.start(input, {.meaning = options.meaning});
    shown.prepare(folder, input, files, job, context);
    Successor next = update(earlier, input, options, context);
    job.write([&] { write_named(next.mapped, next.names, files, context.journal); });
    job.finish({{"model", next.mapped.map.describe()}});
    tell_of(next.mapped.atlas, folder, job, context.journal);
}

void run_place(Arguments arguments) {
    CommandLine command_line(
        "lexatlas place map/map.model new.jsonl -o placed.csv\n\n"
        "Usage: lexatlas place MODEL INPUT...\n"
        "Gives each document its unit and cluster on a stored map.");
    Path output = "-";
    Input input;
    add_output_option(command_line, "FILE",
                      table_output_help + std::string("; or .html, for a page"), output);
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
    const bool is_page = ascii_lower(output.extension().string()) == ".html";
    OutputFile& file = is_page ? job.files().writes(output) : job.files().writes_table(output);
    Context& context = job.start(input, {.meaning = meaning});
    const TopicMap map = load_named(model, names);
    if (is_page) {
        place_on_page({.map = map, .recalled = recall(map, model)}, std::move(input), meaning, file,
                      context);
    } else {
        place_in_rows(map, std::move(input), meaning, {.names = !names.empty(), .level = level},
                      file, context);
    }
    file.commit();
    job.finish();
}

}  // namespace lexatlas::cli
