#pragma once

#include "apps/label/ledger.hpp"
#include "apps/label/sheet.hpp"

namespace lexatlas::label {

/// The ledger that belongs to an output. Throws unless `train` could read that file, or if it holds
/// what no session of `label` wrote.
Path ledger_path(const OutputFile& output);

/// The labelled documents, with their ids, texts and kept fields. Returns how many there are.
std::size_t write_labels(const Corpus& corpus, const Sheet& sheet, const Path& path,
                         Ledger& ledger);

}  // namespace lexatlas::label
