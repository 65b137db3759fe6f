#pragma once

#include <functional>

#include "corpora/reader.hpp"

namespace lexatlas {

/// Throws unless the input holds `texts`, or else vectors.
void require_kind(const Reader& reader, bool texts);

/// Throws if the input is a matrix with another number of columns than a model was made from.
void require_columns(const Reader& reader, std::size_t columns);

/// Streams an input through `to_rows`, on all threads, and hands `consume` the documents with those
/// rows in order, in batches large enough to keep a GPU busy. A batch ends early where a pipe
/// pauses.
void for_each_large_batch(Reader& reader,
                          const std::function<SparseMatrix(DocumentBatch&)>& to_rows,
                          const std::function<void(DocumentBatch)>& consume);

}  // namespace lexatlas
