#pragma once

#include <functional>
#include <optional>

#include "compute/context.hpp"
#include "corpora/reader.hpp"
#include "features/vectorizer.hpp"

namespace lexatlas {

/// All the documents of a job, as vectors.
struct Collection {
    Records records{};
    Rows vectors{};
    // These two are empty where the input was vectors already.
    Rows counts{};
    std::optional<Vectorizer> vectorizer{};
};

/// The work that a job will do on an input of this size, besides reading it.
using WorkForecast = std::function<Work(const InputSize&)>;

/// Reads everything. Texts are tokenized on all threads, while a device counts their terms; the
/// forecast lets the GPU start meanwhile.
Collection read_collection(Reader& reader, const FeatureOptions& options, Purpose purpose,
                           const WorkForecast& forecast, Context& context);

/// Reads all texts as a stored model sees them. The result has no counts.
Collection read_collection(Reader& reader, const Vectorizer& vectorizer);

}  // namespace lexatlas
