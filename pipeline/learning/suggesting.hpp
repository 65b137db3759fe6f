#pragma once

#include "core/output_file.hpp"
#include "pipeline/learning/draft.hpp"

// Which documents are most worth labelling: those that are typical of many that the labels so far
// leave in doubt (Zhdanov 2019, "Diverse mini-batch active learning").

namespace lexatlas {

/// The documents to choose among.
struct Candidates {
    std::vector<Index> documents{};
    /// Links each to its neighbours by meaning. Empty for documents that have only words.
    SparseMatrix graph{};

    /// The documents must have been encoded.
    static Candidates of(const Pile& pile, std::vector<Index> documents, Context& context);
};

/// Up to `count` of the candidates, the worthiest first. `open` says of each of the pile's
/// documents whether it may be chosen. `draft` is that of `labelled`, which must have been encoded.
std::vector<Index> worth_labelling(const Pile& pile, const Labelled& labelled,
                                   const std::optional<Draft>& draft, const Candidates& candidates,
                                   const std::vector<bool>& open, std::size_t count,
                                   Context& context);

/// Of the documents that have no label in the pile's records. Copies and empty documents come only
/// when there are no others.
std::vector<Index> suggest_documents(Pile& pile, std::size_t count, Context& context);

void write_suggestions(const Records& records, std::span<const Index> documents,
                       std::span<const std::string> kept_fields, OutputFile& file);

}  // namespace lexatlas
