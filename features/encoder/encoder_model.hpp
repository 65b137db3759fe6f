#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "compute/ops/encoder_ops.hpp"
#include "core/file.hpp"
#include "tokenize/subwords/subword_tokenizer.hpp"

namespace lexatlas {

/// Gives the path of a file of the model, fetching it if need be, or nothing if the model has no
/// such file.
using FindFile = std::function<std::optional<Path>(const std::string& name)>;

/// The transformer has a row for each of the tokenizer's ids, and its window has room for the
/// tokenizer's marks and at least one token more.
struct EncoderModel {
    SubwordTokenizer tokenizer;
    std::shared_ptr<const Transformer> transformer;
    Path weights_file;
    Path tokenizer_file;
    std::string prefix;  ///< To go before each text.
    bool lower_case;     ///< Whether texts must be put in lower case for the tokenizer.
};

/// Reads sentence-transformers' layout, or a bare model of `transformers`, which gets mean pooling.
/// The weights are asked for last, so a model that we cannot run is refused before they are
/// fetched. `name` is for messages, and tells an E5 model.
EncoderModel load_encoder_model(const std::string& name, const FindFile& find);

}  // namespace lexatlas
