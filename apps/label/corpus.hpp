#pragma once

#include "corpora/reader.hpp"
#include "pipeline/topic_map.hpp"

namespace lexatlas::label {

/// The documents as the user sees them.
struct Corpus {
    std::string name{};
    std::shared_ptr<HeldDocuments> held = std::make_shared<HeldDocuments>();
    std::vector<std::string> kept_fields{};
    /// The names of a map's topics, and per document its own or `no_index`. Empty without a map.
    StringSet topics{};
    std::vector<Index> topic_of{};
    /// Documents that an earlier session knew and the input no longer has. They are numbered after
    /// the others, and are never shown, but keep their labels.
    StringList former_ids{};
    StringList former_texts{};
    std::unordered_map<Index, Json> former_fields{};
    /// Labels that the input once gave, to those or to documents that it now leaves without any.
    std::unordered_map<Index, std::string> former_labels{};

    /// Rows with the same id and text make one document. `meaning` is left with one of its vectors
    /// for each.
    static Corpus read(const Input& input, MeaningOptions& meaning, Context& context);
    /// `vectors` are as `--vectors` gives them.
    void place_on(const TopicMap& map, std::size_t level, const Input& vectors, Context& context);

    [[nodiscard]] std::size_t size() const { return held->records.size(); }
    [[nodiscard]] std::string_view id(Index document) const;
    [[nodiscard]] std::string_view text(Index document) const;
    /// The input's own, joined by `label_separator`.
    [[nodiscard]] std::string_view labels(Index document) const;
    /// A text for each of `kept_fields`.
    [[nodiscard]] Json::Object fields(Index document) const;
    [[nodiscard]] Index topic(Index document) const {
        return topic_of.empty() ? no_index : topic_of[document];
    }
    /// Changes whenever a document's number would mean another.
    [[nodiscard]] std::string fingerprint() const;
};

}  // namespace lexatlas::label
