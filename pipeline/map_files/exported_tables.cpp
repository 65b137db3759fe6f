#include "pipeline/map_files/exported_tables.hpp"

#include "pipeline/identity.hpp"
#include "pipeline/map_files/change_tables.hpp"
#include "pipeline/map_files/placement_rows.hpp"
#include "pipeline/map_files/tables.hpp"

namespace lexatlas {

ExportedTables::ExportedTables(const Path& folder, const std::string& extension, Input input,
                               bool with_text, JobFiles& files, Context& context)
    : input_(std::move(input)),
      with_text_(with_text),
      context_(context),
      documents_(files.writes_table(folder / ("documents" + extension))),
      clusters_(files.writes_table(folder / ("clusters" + extension))),
      topics_(files.writes_table(folder / ("topics" + extension))),
      timeline_(files.writes_table(folder / ("timeline" + extension))),
      trends_(files.writes_table(folder / ("trends" + extension))),
      changes_(files.writes_table(folder / ("changes" + extension))),
      fields_(files.writes_table(folder / ("fields" + extension))) {
    require_library(documents_);
    prepare_input(input_, context);
}

void ExportedTables::write_documents(const MappedCollection& mapped) const {
    const Atlas& atlas = mapped.atlas;
    Input all = input_;
    all.feature_fields = {};
    all.text_use = TextUse::ignored;
    if (with_text_) keep_all_fields(all);
    const bool again = all.keep_fields != input_.keep_fields;
    Records records = atlas.documents;
    if (again) {
        Journal silent;
        Records read;
        Reader(all, LabelUse::optional, silent, context_.seed).stream([&](DocumentBatch batch) {
            return [&, more = std::move(batch.records)] { read.append(more); };
        });
        if (read.ids != records.ids)
            throw Error(input_.paths.front().string() + ": changed while it was read; try again");
        records.kept = std::move(read.kept);
    }
    const PlacementWriter writer(documents_, mapped.map,
                                 again ? all.keep_fields : atlas.kept_fields,
                                 {.labels = !again && atlas.quality.agreement.has_value()});
    writer(records, atlas.placements);
    writer.finish(context_.journal);
}

std::vector<OutputFile*> ExportedTables::write(const MappedCollection& mapped) const {
    const Atlas& atlas = mapped.atlas;
    const NamedClusters named = NamedClusters::of(mapped);
    std::vector written{&documents_, &clusters_, &topics_};
    write_documents(mapped);
    write_clusters(atlas, named, clusters_).finish(context_.journal);
    write_topics(mapped, topics_).finish(context_.journal);
    if (atlas.timeline) {
        write_timeline(atlas, *written.emplace_back(&timeline_)).finish(context_.journal);
        write_trends(atlas, *written.emplace_back(&trends_)).finish(context_.journal);
    }
    if (atlas.turnover)
        write_changes(atlas, *written.emplace_back(&changes_)).finish(context_.journal);
    if (!input_.keep_fields.empty())
        write_fields(atlas, named, input_.keep_fields.size(), *written.emplace_back(&fields_))
            .finish(context_.journal);
    return written;
}

}  // namespace lexatlas
