#pragma once

#include <span>
#include <string>
#include <vector>

#include "corpora/source.hpp"

// What stands in a table and is not data.

namespace lexatlas {

/// How many of the rows under a header go on describing the columns: Qualtrics' questions and ids,
/// SurveyMonkey's kinds of answer, Orange's types and roles, or a rule of dashes.
std::size_t further_header_rows(std::span<const std::vector<std::string>> rows);

/// Whether a row sums or counts the others, or closes a chat's block of code.
bool is_total_row(const StringList& cells);

/// Empties the texts that only say that there is none: "N/A", "no comment", "[deleted]".
void blank_placeholders(ParsedChunk& chunk);

}  // namespace lexatlas
