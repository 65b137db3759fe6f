#pragma once

#include <map>

#include "core/random.hpp"
#include "corpora/source.hpp"

namespace lexatlas {

/// `Input::where`. The fields that it tests are read as further kept fields, and dropped here.
class RowFilter {
public:
    /// Adds those fields to `input`.
    explicit RowFilter(Input& input);

    /// For a source with no fields of its own, all that can be asked for is "id" and "label".
    void require_plain_fields(const std::string& source) const;
    /// `has_fields` is that of the batch's source.
    [[nodiscard]] DocumentBatch apply(DocumentBatch batch, bool has_fields) const;

private:
    [[nodiscard]] bool accepts(const Records& records, std::size_t d) const;

    std::size_t kept_fields_;
    std::vector<std::string> fields_;                         ///< The kept ones, then those tested.
    std::map<std::size_t, std::vector<std::string>> wanted_;  ///< By place in `fields_`.
};

/// A uniform sample of a stream of documents, in memory for the sample alone.
class Reservoir {
public:
    Reservoir(std::size_t size, std::uint64_t seed) : size_(size), random_(seed) {}

    void offer(const DocumentBatch& batch);
    /// The sample in the order of the input, in batches.
    [[nodiscard]] std::vector<DocumentBatch> batches();

private:
    struct Held {
        std::size_t position;
        DocumentBatch document;
    };

    std::size_t size_;
    Random random_;
    std::size_t seen_ = 0;
    std::vector<Held> held_;
};

}  // namespace lexatlas
