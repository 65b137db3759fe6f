#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "compute/ops/feature_ops.hpp"
#include "corpora/options.hpp"
#include "tokenize/options.hpp"

namespace lexatlas {

/// A number of documents, or a share of the collection.
struct DocumentCount {
    double value = 0;
    bool is_share = false;

    [[nodiscard]] double among(std::size_t documents) const {
        return is_share ? value * static_cast<double>(documents) : value;
    }
};

/// What vectors are made for, which decides the options that are left unset.
enum class Purpose : std::uint8_t { export_vectors, classify, classify_best, map };

/// A vector for each text, beside its words.
struct MeaningOptions {
    /// Whether to encode the texts. Naming an encoder asks for that too.
    bool encode = false;
    /// A folder, or a name on the hub. Empty: by the texts' language, or the stored model's own.
    std::string encoder{};
    /// Put before each text. Unset: what the encoder asks for.
    std::optional<std::string> prefix{};
    /// In place of an encoder: the user's own, with a row for each document.
    Input vectors{};

    [[nodiscard]] bool encodes() const { return encode || !encoder.empty(); }
    [[nodiscard]] bool has_vectors() const { return !vectors.paths.empty() || vectors.held; }
    [[nodiscard]] bool wanted() const { return encodes() || has_vectors(); }
};

/// TF-IDF, with scikit-learn's meanings.
struct FeatureOptions {
    TermOptions terms{};
    /// Whether the n-grams in `terms` were asked for. If not, `classify_best` chooses its own.
    bool words_given = false;
    bool characters_given = false;
    /// Whether to stem, in the first of `languages` or else the texts' own. Unset: only for a map.
    std::optional<bool> stem{};
    /// A map ignores the long passages that open or close many documents, unless this is set.
    bool keep_footers = false;
    /// Whether messages may quote the documents.
    bool may_quote = true;
    /// A term must be in at least and at most this many documents.
    std::optional<DocumentCount> min_df{};
    std::optional<DocumentCount> max_df{};
    /// Keep only this many terms, the commonest. 0: all.
    std::size_t max_features = 0;
    /// Any of "none", "auto" (the lists of the languages present) and files of words.
    std::vector<std::string> stop_words{};
    std::vector<std::string> more_stop_words{};  ///< The words themselves.
    /// The languages for "auto". Empty: found from the text.
    std::vector<std::string> languages{};
    bool sublinear = true;
    bool smooth_idf = true;
    Norm norm = Norm::l2;
    MeaningOptions meaning{};
};

}  // namespace lexatlas
