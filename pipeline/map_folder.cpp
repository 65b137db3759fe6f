#include "pipeline/map_folder.hpp"

#include <fmt/format.h>

#include "core/csv_row.hpp"
#include "core/parallel.hpp"
#include "pipeline/map_files/change_tables.hpp"
#include "pipeline/map_files/codebook.hpp"
#include "pipeline/map_files/map_json.hpp"
#include "pipeline/map_files/placement_rows.hpp"
#include "pipeline/map_files/shared_documents.hpp"
#include "pipeline/map_files/tables.hpp"
#include "views/map_views.hpp"

namespace lexatlas {
namespace {

bool has_header(const Path& path, std::string_view header) {
    return is_regular_file(path) &&
           FileBytes(path).view().starts_with(fmt::format("{}{}", byte_order_mark, header));
}

}  // namespace

MapFolder::MapFolder(const Path& folder, JobFiles& files, std::size_t fields)
    : field_count_(fields),
      json_(files.writes(folder / "map.json")),
      documents_(files.writes(folder / "documents.csv")),
      clusters_(files.writes(folder / "clusters.csv")),
      topics_(files.writes(folder / "topics.csv")),
      model_(files.writes(folder / "map.model")),
      page_(files.writes(folder / "map.html")),
      picture_(files.writes(folder / "map.svg")),
      timeline_(files.writes(folder / "timeline.csv")),
      trends_(files.writes(folder / "trends.csv")),
      changes_(files.writes(folder / "changes.csv")),
      fields_(files.writes(folder / "fields.csv")),
      dense_codebook_(files.writes(folder / "codebook.npy")),
      sparse_codebook_(files.writes(folder / "codebook.npz")),
      umatrix_(files.writes(folder / "umatrix.npy")) {}

std::vector<const OutputFile*> MapFolder::earlier_extras() const {
    std::vector<const OutputFile*> extras;
    if (has_header(timeline_.path(), timeline_header)) extras.push_back(&timeline_);
    if (has_header(trends_.path(), trends_header)) extras.push_back(&trends_);
    if (has_header(changes_.path(), changes_header)) extras.push_back(&changes_);
    if (has_header(fields_.path(), fields_header)) extras.push_back(&fields_);
    for (const OutputFile* array : {&dense_codebook_, &sparse_codebook_, &umatrix_}) {
        if (lists_array(json_.path(), array->path())) extras.push_back(array);
    }
    return extras;
}

void MapFolder::write(const MappedCollection& mapped) const {
    const Atlas& atlas = mapped.atlas;
    std::vector written{&model_, &documents_, &clusters_, &topics_, &json_, &page_, &picture_};
    if (atlas.timeline) written.insert(written.end(), {&timeline_, &trends_});
    if (atlas.turnover) written.push_back(&changes_);
    if (field_count_ > 0) written.push_back(&fields_);
    std::vector<Path> arrays;
    if (!mapped.map.featurizer().words()) {
        const UnitVectors units = UnitVectors::of(mapped.map);
        OutputFile& codebook = units.stay_sparse() ? sparse_codebook_ : dense_codebook_;
        write_codebook(units, codebook);
        write_umatrix(units, umatrix_);
        written.insert(written.end(), {&codebook, &umatrix_});
        arrays = {codebook.path(), umatrix_.path()};
    }
    const auto write_tables = [&] {
        const NamedClusters named = NamedClusters::of(mapped);
        write_clusters(atlas, named, clusters_);
        write_topics(mapped, topics_);
        if (atlas.timeline) write_timeline(atlas, timeline_);
        if (atlas.timeline) write_trends(atlas, trends_);
        if (atlas.turnover) write_changes(atlas, changes_);
        if (field_count_ > 0) write_fields(atlas, named, field_count_, fields_);
    };
    const auto write_documents = [&] {
        const PlacementFormat::Extras extras{.labels = atlas.quality.agreement.has_value()};
        const auto write_json = [&] { write_map_json(mapped, arrays, json_); };
        if (mapped.shared) {
            mapped.shared->write_rows({mapped.map, extras}, documents_);
            write_json();
        } else {
            const PlacementWriter writer(documents_, mapped.map, atlas.kept_fields, extras);
            work_together({write_json, [&] { writer(atlas.documents, atlas.placements); }});
        }
    };
    work_together({write_documents, write_tables, [&] { write_map_page(atlas, page_); },
                   [&] { mapped.map.save(model_); }, [&] { picture_.write(map_picture(atlas)); }});
    if (exported_) std::ranges::copy(exported_->write(mapped), std::back_inserter(written));

    const std::vector<const OutputFile*> earlier = earlier_extras();
    for (OutputFile* file : written) file->sync();
    for (OutputFile* file : written) file->commit();
    for (const OutputFile* file : earlier) {
        if (std::ranges::count(written, file) == 0) remove(file->path());
    }
}

}  // namespace lexatlas
