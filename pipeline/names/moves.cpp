#include "pipeline/names/moves.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "core/parallel.hpp"

namespace lexatlas {
namespace {

// A mark has 40 bits of the id's hash, 12 of the unit and 12 of the fit.
constexpr Mark part = 1 << 12;
constexpr Mark steps_of_fit = 2000;

Mark mark_of(std::string_view id, const Placement& placement) {
    return (id_part(id) * part + placement.unit % part) * part +
           std::lround((placement.fit + 1) * steps_of_fit);
}

/// An encoder's arithmetic differs between devices, by up to 0.02 of a fit.
bool are_alike(Mark a, Mark b, bool exact) {
    return a / part == b / part &&
           std::max(a, b) - std::min(a, b) <= (exact ? 1 : steps_of_fit / 50);
}

}  // namespace

std::uint64_t id_part(Mark mark) {
    return mark / part / part;
}

std::uint64_t id_part(std::string_view id) {
    return id_part(hash_of(trim(id)));
}

std::vector<Mark> marks_of(const StringList& ids, const Placements& placements) {
    std::vector<Mark> marks(placements.size());
    parallel_for(marks.size(), [&](std::size_t d) { marks[d] = mark_of(ids[d], placements[d]); });
    return marks;
}

Moves::Moves(const NamesFile& file, const TopicTree& tree, std::span<const Mark> marks, bool exact)
    : source_(file.source), exact_(exact), stored_(file.stored) {
    for (const Edit& edit : file.edits) {
        if (edit.document.empty()) continue;
        const Move move = move_to(edit, tree);
        const Index number = ids_.insert(edit.document);
        if (number == moves_.size()) moves_.push_back(move);
        if (moves_[number].leaf != move.leaf) {
            throw Error(
                fmt::format(R"({}: moves document "{}" to two topics; keep one of the rows)",
                            source_, printable(edit.document)));
        }
    }
    if (!moves_.empty() && !marks.empty()) find_marks(marks);
}

Moves::Move Moves::move_to(const Edit& edit, const TopicTree& tree) {
    Move move{.leaf = edit.topic};
    for (std::size_t level = edit.level; level + 1 < tree.levels(); ++level)
        move.leaf = tree.children(level, move.leaf).at(0);
    const std::size_t level = tree.cluster_level();
    move.cluster = tree.topic_of(move.leaf, level);
    const std::vector<Index> parts = tree.children(level, move.cluster);
    move.subcluster = std::ranges::find(parts, tree.topic_of(move.leaf, level + 1)) - parts.begin();
    return move;
}

void Moves::find_marks(std::span<const Mark> marks) {
    std::unordered_map<Mark, Index> numbers;
    for (Index i = 0; i < ids_.size(); ++i) numbers[id_part(ids_[i])] = i;
    for (const Mark mark : marks) {
        const auto found = numbers.find(id_part(mark));
        if (found == numbers.end()) continue;
        if (std::exchange(moves_[found->second].mark, mark).value_or(mark) != mark) {
            throw Error(fmt::format(
                R"({}: moves document "{}", but several of this map's have that id; map them with )"
                "ids of their own (--id-field), or from one file",
                source_, printable(ids_[found->second])));
        }
    }
    for (Index i = 0; i < ids_.size(); ++i) {
        if (moves_[i].mark) continue;
        throw Error(fmt::format(
            R"({}: this map has no document "{}" to move; take the id from its documents.csv)",
            source_, printable(ids_[i])));
    }
}

void Moves::apply(const StringList& ids, Placements& placements, Tally& tally) const {
    for (std::size_t d = 0; d < placements.size() && !moves_.empty(); ++d) {
        const Index number = ids_.find(trim(ids[d]));
        if (number == no_index) continue;
        const Move& move = moves_[number];
        Placement& placement = placements[d];
        if (move.mark && !are_alike(*move.mark, mark_of(ids[d], placement), exact_)) {
            if (tally.strangers++ == 0) tally.a_stranger = ids[d];
            continue;
        }
        ++tally.moved;
        placement.cluster = move.cluster;
        placement.subcluster = move.subcluster;
        placement.leaf = move.leaf;
    }
}

void Moves::report(const Tally& tally, Journal& journal) const {
    // A named model is there to place other documents, so those are no news.
    if (tally.strangers > 0 && !stored_) {
        journal.warn(fmt::format(
            R"({}: did not move {}, such as "{}": the map's document with that id is another one)",
            source_, counted(tally.strangers, "document"), printable(tally.a_stranger)));
    }
    if (tally.moved == 0) return;
    const std::string moved =
        fmt::format("{}: moved {}", source_, counted(tally.moved, "document"));
    if (moves_.front().mark) {
        journal.note(moved);
    } else {
        journal.warn(moved + " by id alone; this map is too old to tell whether they are its own");
    }
}

}  // namespace lexatlas
