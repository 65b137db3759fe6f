#pragma once

#include "pipeline/topic_map.hpp"

namespace lexatlas {

/// A model of the first release has no memory, so one is made up from the map.json and map.html
/// beside it. That has no documents' features, and its roll knows them by `hash_of_place`. Nothing
/// for a model that has its own, or is not in its folder.
std::optional<MapMemory> recall(const TopicMap& map, const Path& model);

std::uint64_t hash_of_place(const Placement& placement);

/// A stored map, and what is known of its making.
struct EarlierMap {
    const TopicMap& map;
    std::optional<MapMemory> recalled{};

    [[nodiscard]] const MapMemory& memory() const { return recalled ? *recalled : map.memory(); }
    [[nodiscard]] Recipe recipe() const { return memory().recipe.value_or(Recipe()); }
};

}  // namespace lexatlas
