#pragma once

#include "lexatlas/documents.hpp"
#include "lexatlas/settings.hpp"

// Documents are named by their places in the input, from 0.

namespace lexatlas {

struct SimilarSettings {
    std::size_t top = 10;
    TermSettings terms{};
    MeaningSettings meaning{};
};

struct DuplicateSettings {
    std::optional<double> min_similarity{};
    bool exact = false;
    TermSettings terms{};
    MeaningSettings meaning{};
};

/// For each query, from `offsets[query]` up to the next: documents and their cosines, best first.
/// Without meaning, a text that shares no term with the query is not among them.
struct Ranking {
    std::vector<std::uint64_t> offsets{0};
    std::vector<std::uint32_t> documents{};
    std::vector<float> scores{};
};

/// The queries are texts or vectors, as the documents are. Each call reads the documents, so ask
/// for many at once.
[[gnu::visibility("default")]] Ranking similar(const Documents& documents, const Documents& queries,
                                               const SimilarSettings& settings = {},
                                               const RunSettings& run = {});

/// With each document as a query, among the others.
[[gnu::visibility("default")]] Ranking neighbours(const Documents& documents,
                                                  const SimilarSettings& settings = {},
                                                  const RunSettings& run = {});

/// The groups of copies and near copies, each of two or more.
[[gnu::visibility("default")]] std::vector<std::vector<std::uint32_t>> duplicates(
    const Documents& documents, const DuplicateSettings& settings = {},
    const RunSettings& run = {});

}  // namespace lexatlas
