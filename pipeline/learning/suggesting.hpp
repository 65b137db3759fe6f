#pragma once

#include "core/output_file.hpp"
#include "pipeline/learning/draft.hpp"

// Which documents are most worth labelling: those that are typical of many that the labels so far
// leave in doubt (Zhdanov 2019, "Diverse mini-batch active learning").

namespace lexatlas {

/// Up to `count` of the candidates, the worthiest first. `draft` is that of `labelled`, and all
/// those documents must have been encoded.
std::vector<Index> worth_labelling(const Pile& pile, const Labelled& labelled,
                                   const std::optional<Draft>& draft,
                                   std::span<const Index> candidates, std::size_t count,
                                   Context& context);

/// Of the documents that have no label in the pile's records. Copies and empty documents come only
/// when there are no others.
std::vector<Index> suggest_documents(Pile& pile, std::size_t count, Context& context);

void write_suggestions(const Records& records, std::span<const Index> documents,
                       std::span<const std::string> kept_fields, OutputFile& file);

}  // namespace lexatlas
