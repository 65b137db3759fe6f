#pragma once

#include "compute/context.hpp"
#include "core/output_file.hpp"
#include "corpora/documents.hpp"
#include "corpora/options.hpp"
#include "features/options.hpp"

namespace lexatlas {

struct DuplicateOptions {
    /// Unless n-grams are given, terms are words and their pairs.
    FeatureOptions features{};
    /// A cosine. Unset: 0.78 for words, 0.85 for meaning, and 0.95 for vectors.
    std::optional<double> min_similarity{};
    /// Whether to compare every pair, however many there are.
    bool exact = false;
};

struct Duplicates {
    Records records{};
    /// Each of two or more documents. They and their members are in the order of the input.
    std::vector<std::vector<Index>> groups{};
    double min_similarity = 0;
};

Duplicates find_duplicates(const Input& input, const DuplicateOptions& options, Context& context);

/// `{"ids"}` for each group or, to a file named .csv, a row for each member.
void write_duplicates(const Duplicates& duplicates, std::span<const std::string> kept_fields,
                      OutputFile& file);

}  // namespace lexatlas
