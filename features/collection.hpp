#pragma once

#include <functional>
#include <optional>

#include "compute/context.hpp"
#include "corpora/reader.hpp"
#include "features/copies.hpp"
#include "features/featurizer.hpp"
#include "features/record_share.hpp"
#include "features/text_sample.hpp"

namespace lexatlas {

/// All the documents of a job, as vectors.
struct Collection {
    Records records{};
    Rows vectors{};
    std::optional<Vectorizer> vectorizer{};  ///< Empty where the input has no text.
    /// Where copies are merged, `vectors` has one row for each distinct document.
    Copies copies{};
    TextSample texts{};
    /// Where the options ask for an encoder: what it is to be given of each document.
    StringList to_encode{};
    std::vector<TermBatch> sequences{};  ///< If asked for: each row's terms in order, by column.
    /// Where ranks share the texts: each row's number among the distinct documents. Only the leader
    /// then has the records, copies and texts, of all of them, and `to_encode` is per row.
    std::vector<Index> numbers{};
    /// Where the records stay with the ranks. The leader's are then blank, but for a sample.
    std::optional<RecordShare> own_records{};
};

/// The work that a job will do on an input of this size, besides reading it.
using WorkForecast = std::function<Work(const InputSize&)>;

struct CollectionPlan {
    Purpose purpose = Purpose::export_vectors;
    /// Lets the GPU start while the texts are being read.
    WorkForecast forecast = [](const InputSize&) { return Work{}; };
    /// Whether texts with the same terms in the same order count as one. For an encoder, they must
    /// be the same texts.
    bool merge_copies = false;
    bool sample_texts = false;
    bool keep_sequences = false;
    /// Whether each rank keeps only its share of the texts. Copies must be merged then.
    bool shared = false;
    /// Whether it keeps their records too. They must have no fields then.
    bool records_stay = false;
    /// May change each batch as it arrives, on any thread.
    std::function<void(DocumentBatch&)> prepare = [](DocumentBatch&) {};
};

/// Reads everything. Texts are tokenized on all threads, while a device counts their terms.
Collection read_collection(Reader& reader, const FeatureOptions& options,
                           const CollectionPlan& plan, Context& context);

/// Reads everything as a stored model sees it.
Collection read_collection(Reader& reader, const Featurizer& featurizer);

}  // namespace lexatlas
