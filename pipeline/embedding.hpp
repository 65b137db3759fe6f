#pragma once

#include "core/job_files.hpp"
#include "corpora/reader.hpp"
#include "features/encoder/encoding.hpp"
#include "features/options.hpp"

// The encoder on its own, for use with other tools.

namespace lexatlas {

struct Texts {
    Records records{};
    StringList texts{};
};

/// Reads everything, while a GPU that is worth it starts.
Texts read_texts_to_encode(const Input& input, Context& context);

/// Hands `sink` the vectors of all the texts, in order and some at a time.
void embed(const std::shared_ptr<const Encoder>& encoder, const StringList& texts,
           const std::function<void(const DenseMatrix&)>& sink, Context& context);

/// A .npy file of documents x columns. Their ids go beside it, one a line, with .ids added to its
/// name.
struct EmbeddingFiles {
    EmbeddingFiles(const Path& path, JobFiles& files);

    OutputFile& vectors;
    OutputFile* ids;  ///< Null where the vectors are written in place.
};

EncoderRecord write_embeddings(const Input& input, const MeaningOptions& options,
                               const EmbeddingFiles& files, Context& context);

/// Writes `{"id", "token_ids"}` for each document.
void write_token_ids(const Input& input, const std::string& encoder_name, OutputFile& file,
                     Context& context);

}  // namespace lexatlas
