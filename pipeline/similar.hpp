#pragma once

#include "compute/ops/neighbour_ops.hpp"
#include "core/output_file.hpp"
#include "features/collection.hpp"

namespace lexatlas {

/// Documents in which to find those most like others, by the cosine of their TF-IDF or given
/// vectors, or by their words and meaning together. By words alone, a text that shares no term with
/// a query is never found.
class SearchedCollection {
public:
    /// Reads everything.
    SearchedCollection(const Input& input, const FeatureOptions& options, Context& context);

    /// For each query, which is a text or a vector as the documents are.
    [[nodiscard]] Neighbours like(const Input& queries, std::size_t top) const;
    /// For the first document with this id, among the others.
    [[nodiscard]] std::vector<Neighbour> like_document(std::string_view id, std::size_t top) const;
    /// For each document, among the others.
    [[nodiscard]] Neighbours graph(std::size_t top) const;

    /// Writes `{"id", "score"}` for each, or CSV to a file so named.
    void write(std::span<const Neighbour> found, std::span<const std::string> kept_fields,
               OutputFile& file) const;

private:
    [[nodiscard]] Neighbours nearest(const Features& asked, std::size_t top) const;
    [[nodiscard]] Features features_of(Reader& queries) const;
    [[nodiscard]] float least_score() const { return collection_.vectorizer ? 0 : -INFINITY; }

    Context& context_;
    std::string name_;
    std::optional<std::size_t> columns_;  ///< Where the input is a matrix.
    Collection collection_;
    Features documents_;  ///< The rows of each block have length 1.
    std::optional<Meaning> meaning_;
};

}  // namespace lexatlas
