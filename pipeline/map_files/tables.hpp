#pragma once

#include "pipeline/map_files/topics.hpp"

// A map's tables for people, as CSV.

namespace lexatlas {

inline constexpr std::string_view timeline_header = "period,cluster,label,size\n";
inline constexpr std::string_view fields_header =
    "cluster,label,field,value,count,share_of_cluster,share_of_value,expected,residual,"
    "stands_out\n";

std::string clusters_csv(const Atlas& atlas, const NamedClusters& named);
/// The whole tree, each topic above its children. It is also a names file.
std::string topics_csv(const MappedCollection& mapped);
std::string timeline_csv(const Timeline& timeline, const NamedClusters& named);
/// The clusters against each of the first so many kept fields.
std::string fields_csv(const Atlas& atlas, const NamedClusters& named, std::size_t fields);

}  // namespace lexatlas
