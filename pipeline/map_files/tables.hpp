#pragma once

#include "pipeline/map_files/topics.hpp"
#include "pipeline/table_writer.hpp"

// A map's tables for people. In a format other than CSV, each is left to be finished.

namespace lexatlas {

inline constexpr std::string_view fields_header =
    "cluster,label,field,value,count,share_of_cluster,share_of_value,expected,residual,"
    "stands_out\n";

TableWriter write_clusters(const Atlas& atlas, const NamedClusters& named, OutputFile& file);
/// The whole tree, each topic above its children. It is also a names file.
TableWriter write_topics(const MappedCollection& mapped, OutputFile& file);
/// The clusters against each of the first so many kept fields.
TableWriter write_fields(const Atlas& atlas, const NamedClusters& named, std::size_t fields,
                         OutputFile& file);

}  // namespace lexatlas
