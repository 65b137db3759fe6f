#include "lexatlas/document_map.hpp"

#include "pipeline/library/call.hpp"
#include "pipeline/library/settings.hpp"
#include "pipeline/map_folder.hpp"

namespace lexatlas {
namespace {

void append(const Placements& placements, Places& places) {
    static_assert(static_cast<std::int32_t>(no_index) == -1);
    for (const Placement& placement : placements) {
        places.clusters.push_back(static_cast<std::int32_t>(placement.cluster));
        places.units.push_back(static_cast<std::int32_t>(placement.unit));
        places.fits.push_back(placement.fit);
    }
}

}  // namespace

struct DocumentMap::State {
    MappedCollection mapped;
};

DocumentMap DocumentMap::build(const Documents& documents, const MapSettings& settings,
                               const RunSettings& run) {
    DocumentMap map;
    call(documents, run, [&](const Input& input, Context& context) {
        map.state_ = std::make_shared<State>(
            State{cluster(input, options_of(settings, documents), context)});
    });
    return map;
}

DocumentMap DocumentMap::load(const Path& path) {
    DocumentMap map;
    map.state_ = std::make_shared<State>(
        State{{.map = TopicMap::load(ModelReader(model_path(path))), .atlas = {}}});
    return map;
}

void DocumentMap::save(const Path& path) const {
    OutputFile file(path);
    state_->mapped.map.save(file);
    file.commit();
}

void DocumentMap::write_folder(const Path& folder) const {
    if (state_->mapped.atlas.placements.empty())
        throw Error("a loaded map has no documents to write about; save its model instead");
    JobFiles files;
    MapFolder(folder, files).write(state_->mapped);
}

Places DocumentMap::place(const Documents& documents, const RunSettings& run) const {
    Places places;
    const auto collect = [&](const Records&, const Placements& some) { append(some, places); };
    call(documents, run, [&](const Input& input, Context& context) {
        state_->mapped.map.place(input, options_of(run, documents), collect, context);
    });
    return places;
}

Places DocumentMap::places() const {
    Places places;
    append(state_->mapped.atlas.placements, places);
    return places;
}

std::vector<std::string> DocumentMap::names() const {
    return state_->mapped.map.cluster_labels().items();
}

std::size_t DocumentMap::columns() const {
    return state_->mapped.map.grid().columns;
}

std::size_t DocumentMap::rows() const {
    return state_->mapped.map.grid().rows;
}

}  // namespace lexatlas
