#pragma once

#include "core/journal.hpp"
#include "pipeline/names/names_file.hpp"

namespace lexatlas {

/// How a map knows one of its own documents again: by its id, its unit and its fit. The id alone
/// will not do, since every file has a record number 7.
using Mark = std::uint64_t;

std::vector<Mark> marks_of(const StringList& ids, const Placements& placements);
/// What a mark has of the id, and the same of an id itself.
std::uint64_t id_part(Mark mark);
std::uint64_t id_part(std::string_view id);

/// The documents that a names file moves to other topics.
class Moves {
public:
    /// The documents met so far that have a moved one's id.
    struct Tally {
        std::size_t moved = 0;
        std::size_t strangers = 0;  ///< Those that proved to be other documents.
        std::string a_stranger{};
    };

    Moves() = default;
    /// `file` has been checked against `tree`. `marks` are of all the map's documents, or none for
    /// a map that is too old to have them. `exact`: whether every device gives a document one fit.
    Moves(const NamesFile& file, const TopicTree& tree, std::span<const Mark> marks, bool exact);

    /// Changes the documents' topics, and leaves them on their units.
    void apply(const StringList& ids, Placements& placements, Tally& tally) const;
    void report(const Tally& tally, Journal& journal) const;

private:
    struct Move {
        Index cluster = 0;
        Index subcluster = 0;
        Index leaf = 0;
        std::optional<Mark> mark{};
    };

    static Move move_to(const Edit& edit, const TopicTree& tree);
    void find_marks(std::span<const Mark> marks);

    std::string source_;
    StringSet ids_;
    std::vector<Move> moves_;  ///< Per id.
    bool exact_ = true;
    bool stored_ = false;
};

}  // namespace lexatlas
