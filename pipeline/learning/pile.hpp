#pragma once

#include <mutex>

#include "features/collection.hpp"

namespace lexatlas {

/// Documents to be labelled. Encoding is slow and a sample is enough to choose from, so a document
/// is encoded only once its features are asked for.
class Pile {
public:
    /// The unlabelled documents that are looked at, unless a great many are to be chosen.
    static constexpr std::size_t usual_reach = 20'000;

    /// Reads everything. `context` must outlive it.
    Pile(const Input& input, FeatureOptions options, Context& context);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const Records& records() const { return collection_.records; }
    [[nodiscard]] std::size_t size() const { return records().size(); }
    /// Of the terms alone.
    [[nodiscard]] const Featurizer& featurizer() const { return featurizer_; }
    /// The first of a document's copies, which may be itself. `no_index` if it is empty.
    [[nodiscard]] Index original_of(Index document) const { return originals_[document]; }
    /// Per row: whether it has an earlier one's id and text. That one then has its labels.
    [[nodiscard]] const std::vector<bool>& repeats() const { return repeats_; }
    /// The documents that are their own originals, in an order that only the seed decides.
    [[nodiscard]] const std::vector<Index>& shuffled() const { return shuffled_; }

    /// Encodes those that have not been. For one thread at a time.
    void encode(std::span<const Index> documents);
    /// For any thread. The meaning of a document that has not been encoded is all zeros.
    [[nodiscard]] Features features_of(std::span<const Index> documents) const;

private:
    void find_originals(Journal& journal);

    std::string name_;
    Collection collection_;
    Featurizer featurizer_;
    std::vector<Index> originals_;
    std::vector<bool> repeats_;
    std::vector<Index> shuffled_;

    std::optional<VectorSource> source_;
    std::optional<Meaning> meaning_;  ///< Fitted to the first that are encoded.
    mutable std::mutex mutex_;        ///< Guards these two:
    DenseMatrix encoded_;
    std::vector<Index> slots_;  ///< Per document: its row in `encoded_`, or `no_index`.
};

}  // namespace lexatlas
