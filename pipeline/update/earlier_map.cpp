#include "pipeline/update/earlier_map.hpp"

#include <fmt/format.h>

#include "features/copies.hpp"

namespace lexatlas {
namespace {

/// Nothing unless map.json is of this map.
std::optional<MapMemory> recall_documents(const Json& json, const TopicMap& map) {
    const TopicTree& tree = map.tree();
    if (Grid::from_json(json["grid"]) != map.grid()) return {};
    StringList ids;
    Placements placements;
    std::vector<Entry> roll;
    for (const Json& document : json["documents"].items()) {
        ids.push_back(document["id"].text());
        Placement& at = placements.emplace_back();
        if (!document["unit"].is_null()) {
            at = {.leaf =
                      static_cast<Index>(document[tree.levels() > 1 ? "leaf" : "cluster"].count()),
                  .unit = static_cast<Index>(document["unit"].count()),
                  .fit = static_cast<float>(document["fit"].number())};
            if (at.leaf >= tree.leaves()) return {};
        }
        roll.push_back(entry_of(hash_of_place(at), at.leaf));
    }
    return MapMemory{.marks = marks_of(ids, placements), .roll = std::move(roll)};
}

/// The first release's page lists the clusters' colours in order.
void recall_page(std::string_view page, const TopicTree& tree, MapMemory& memory) {
    constexpr std::string_view opening = R"("colour":")";
    constexpr std::size_t length = 7;
    StringList colours;
    for (std::size_t at = page.find(opening); at != npos; at = page.find(opening, at + 1)) {
        if (const auto code = page.substr(at + opening.size(), length); is_colour(code))
            colours.push_back(code);
    }
    if (tree.levels() == 1) memory.colours = {colours};
    memory.recipe = {.presentation = {.with_text = page.find(R"("hasText":false)") == npos}};
}

}  // namespace

// map.json has the fit to four decimals.
std::uint64_t hash_of_place(const Placement& placement) {
    const std::array place{static_cast<std::int64_t>(placement.unit),
                           static_cast<std::int64_t>(std::lrint(double{placement.fit} * 1e4))};
    return hash_of_items<std::int64_t>(place);
}

std::optional<MapMemory> recall(const TopicMap& map, const Path& model) {
    const Path json = model.parent_path() / "map.json";
    const Path page = model.parent_path() / "map.html";
    if (!map.memory().roll.empty() || model.filename() != "map.model" || !is_regular_file(json))
        return {};
    std::optional<MapMemory> memory;
    try {
        memory = recall_documents(Json::parse(FileBytes(json).view()), map);
    } catch (const Error& error) {
        throw Error(
            fmt::format("{}: {}; restore it, or move it away", json.string(), error.what()));
    }
    if (memory && is_regular_file(page)) recall_page(FileBytes(page).view(), map.tree(), *memory);
    return memory;
}

}  // namespace lexatlas
