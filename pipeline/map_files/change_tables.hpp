#pragma once

#include "pipeline/table_writer.hpp"
#include "som/atlas.hpp"

// The tables of how a map's clusters move. In a format other than CSV, each is left to be finished.

namespace lexatlas {

// How the files begin.
inline constexpr std::string_view timeline_header = "period,cluster,label,size";
inline constexpr std::string_view trends_header = "cluster,label,growth_rank,trend,";
inline constexpr std::string_view changes_header = "cluster,label,change,status,";

TableWriter write_timeline(const Atlas& atlas, OutputFile& file);
TableWriter write_trends(const Atlas& atlas, OutputFile& file);
TableWriter write_changes(const Atlas& atlas, OutputFile& file);

}  // namespace lexatlas
