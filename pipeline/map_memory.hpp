#pragma once

#include "corpora/options.hpp"
#include "pipeline/names/moves.hpp"

// What a map keeps of its making, for a later one to go on from.

namespace lexatlas {

/// What a map's files show besides its topics.
struct Presentation {
    /// A field of dates, for each cluster's size over time.
    std::string time_field{};
    Period period = Period::automatic;
    /// Whether the results may quote the documents.
    bool with_text = true;
    /// For documents in memory, in place of the field.
    StringList times{};
};

/// The options that an update takes over, unless it is given others.
struct Recipe {
    std::vector<std::string> text_fields{};
    std::string label_field{};
    std::string id_field{};
    std::vector<std::string> keep_fields{};
    bool header = true;
    std::vector<std::pair<std::string, std::string>> where{};
    Presentation presentation{};
    /// Whether the documents chose how many clusters there are, and so how uneven.
    bool free_count = false;

    static Recipe of(const Input& input, const Presentation& presentation);
    /// Fills in what these leave open. Documents in memory have no fields to choose.
    void complete(Input& input, Presentation& given) const;
};

/// A document on a map's roll: 40 bits of a hash of its features, and its leaf.
using Entry = std::uint64_t;

Entry entry_of(std::uint64_t hash, Index leaf);
std::uint64_t fingerprint_of(Entry entry);
Index leaf_of(Entry entry);
/// Per row. They are the same on every device, and for a row in either form.
std::vector<std::uint64_t> hashes_of_rows(const Matrix& rows);

/// Whether it is such as "#77aadd". A stored colour goes into pages as it is.
bool is_colour(std::string_view code);

/// Each part is empty for a map that is too old to have it.
struct MapMemory {
    /// These two are per document.
    std::vector<Mark> marks{};
    std::vector<Entry> roll{};
    std::vector<StringList> colours{};  ///< Per level.
    std::optional<Recipe> recipe{};

    /// Notes the documents' leaves on the roll.
    void enter(const Placements& placements);

    static MapMemory load(const ModelReader& file, const TopicTree& tree);
    void save(ModelWriter& file) const;
};

}  // namespace lexatlas
