#pragma once

#include <vector>

#include "core/json.hpp"
#include "core/model_file.hpp"
#include "features/options.hpp"

namespace lexatlas {

class Team;

/// Turns texts into the vectors that a model was trained on. Any number of threads may use it.
class Vectorizer {
public:
    /// That of a model file which holds nothing else.
    static constexpr std::string_view kind = "tfidf";

    /// `terms` are in the order of their bytes.
    Vectorizer(const FeatureOptions& options, StringList terms, std::vector<float> idf);

    static Vectorizer load(const ModelReader& model);
    void save(ModelWriter& model) const;

    [[nodiscard]] const StringList& terms() const { return *terms_; }
    /// `no_index` for a term that it does not know.
    [[nodiscard]] Index find(std::string_view term) const;
    /// For finding many. It is made on first use.
    [[nodiscard]] const StringSet& index() const;
    [[nodiscard]] const TermOptions& term_options() const { return term_options_; }
    [[nodiscard]] Weighting weighting() const {
        return {.sublinear = sublinear_, .idf = idf_, .norm = norm_};
    }
    [[nodiscard]] Json settings() const;
    /// Multiplies each term's weight by a factor.
    void reweigh(std::span<const float> factors);
    /// Keeps those of the ranks' pairs, "word stem", whose stem is in a term.
    void keep_stems(std::span<const std::string_view> pairs, Team& team);

    /// How often each text holds each term of the vocabulary.
    [[nodiscard]] SparseMatrix count(const StringList& texts) const;
    [[nodiscard]] SparseMatrix transform(const StringList& texts) const;

private:
    TermOptions term_options_;
    bool sublinear_;
    Norm norm_;
    std::shared_ptr<const StringList> terms_;  ///< Sorted.
    /// Made once enough has been looked up to repay it, so that one document is answered at once.
    struct LazyIndex;
    std::shared_ptr<LazyIndex> index_;
    std::vector<float> idf_;
};

}  // namespace lexatlas
