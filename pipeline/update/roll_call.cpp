#include "pipeline/update/roll_call.hpp"

#include <fmt/format.h>
#include <tbb/parallel_sort.h>

#include <unordered_map>

#include "core/statistics.hpp"

namespace lexatlas {
namespace {

using Keyed = std::vector<std::pair<std::uint64_t, Index>>;

/// Pairs off the entries and documents that have equal keys, each in their order.
void pair_off(Keyed entries, Keyed documents, std::vector<Index>& successors,
              std::vector<bool>& taken) {
    std::erase_if(entries, [&](const auto& entry) { return successors[entry.second] != no_index; });
    std::erase_if(documents, [&](const auto& document) { return taken[document.second]; });
    tbb::parallel_sort(entries);
    tbb::parallel_sort(documents);
    auto document = documents.begin();
    for (const auto& [key, entry] : entries) {
        while (document != documents.end() && document->first < key) ++document;
        if (document == documents.end() || document->first != key) continue;
        successors[entry] = (document++)->second;
        taken[successors[entry]] = true;
    }
}

Keyed keyed(std::size_t count, const std::function<std::uint64_t(Index)>& key_of) {
    Keyed keys(count);
    parallel_for(count, [&](Index i) { keys[i] = {key_of(i), i}; });
    return keys;
}

}  // namespace

RollCall::RollCall(const EarlierMap& earlier, const StringList& ids, const Points& points,
                   const Placements& placements, Team& team)
    : earlier_(earlier), roll_(earlier.memory().roll), documents_(ids.size()) {
    if (roll_.empty()) {
        // With no roll, the documents that the rule may have been made from stand in for one.
        const ClusterRule& rule = earlier.map.parts().model.rule();
        for (Index d = 0; d < documents_; ++d) {
            if (!rule.may_hold(points.vectors.own->host().row(points.copies.kinds()[d]))) continue;
            roll_.push_back(entry_of(0, placements[d].leaf));
            successors_.push_back(d);
        }
    } else {
        std::vector<std::uint64_t> hashes = points.hashes(team);
        if (earlier.recalled) std::ranges::transform(placements, hashes.begin(), hash_of_place);
        successors_.assign(roll_.size(), no_index);
        std::vector<bool> taken(documents_);
        // Short texts can have the same terms, so those that have kept their ids go first.
        for (const std::uint64_t by_id : {1, 0}) {
            pair_off(
                keyed(roll_.size(),
                      [&](Index e) {
                          return fingerprint_of(roll_[e]) +
                                 by_id * id_part(earlier.memory().marks[e]);
                      }),
                keyed(documents_,
                      [&](Index d) { return fingerprint_of(hashes[d]) + by_id * id_part(ids[d]); }),
                successors_, taken);
        }
    }
    const auto placed_then =
        std::ranges::count_if(roll_, [](Entry entry) { return leaf_of(entry) != no_index; });
    const auto placed_now = std::ranges::count_if(placements, &Placement::placed);
    const auto in_both = std::ranges::count_if(
        successors_, [&](Index d) { return d != no_index && placements[d].placed(); });
    overlap_ = ratio(in_both, std::min(placed_then, placed_now));
}

Turnover RollCall::turnover() const {
    Turnover turnover{.is_old = std::vector<bool>(documents_), .previous_documents = roll_.size()};
    for (const Index d : successors_) {
        if (d != no_index) turnover.is_old[d] = true;
    }
    return turnover;
}

bool RollCall::is_unchanged() const {
    return roll_.size() == documents_ && std::ranges::count(successors_, no_index) == 0;
}

Lineage RollCall::lineage() const {
    const TopicTree& tree = earlier_.map.tree();
    Lineage lineage{.labels = earlier_.map.parts().labels, .colours = earlier_.memory().colours};
    for (std::size_t level = 0; level < tree.levels(); ++level) {
        std::vector<std::size_t>& sizes = lineage.sizes.emplace_back(tree.topics(level));
        std::vector<std::size_t>& departed = lineage.departed.emplace_back(tree.topics(level));
        for (std::size_t e = 0; e < roll_.size(); ++e) {
            const Index topic = tree.topic_of(leaf_of(roll_[e]), level);
            if (topic == no_index) continue;
            ++sizes[topic];
            departed[topic] += successors_[e] == no_index ? 1 : 0;
        }
    }
    return lineage;
}

NamesFile RollCall::names_now(const StringList& ids, Journal& journal) const {
    NamesFile names = earlier_.map.naming().file();
    if (std::ranges::all_of(names.edits, &std::string::empty, &Edit::document)) return names;
    const std::vector<Mark>& marks = earlier_.memory().marks;
    std::unordered_map<std::uint64_t, Index> successors;
    std::unordered_map<std::uint64_t, std::size_t> bearers;
    for (Index d = 0; d < documents_; ++d) {
        ++bearers[id_part(ids[d])];
        if (earlier_.memory().roll.empty()) successors[id_part(ids[d])] = d;
    }
    for (std::size_t e = 0; e < earlier_.memory().roll.size(); ++e)
        successors[id_part(marks[e])] = successors_[e];

    std::size_t dropped = 0;
    for (Edit& edit : names.edits) {
        if (edit.document.empty()) continue;
        const Index d = successors.try_emplace(id_part(edit.document), no_index).first->second;
        const bool stands = d != no_index && bearers[id_part(ids[d])] == 1;
        edit.document = stands ? trim(ids[d]) : "";
        dropped += stands ? 0 : 1;
    }
    if (dropped > 0) {
        journal.warn(
            fmt::format("{}: dropped the moves of {} that left, changed or lost their own id",
                        names.source, counted(dropped, "document")));
    }
    return names;
}

}  // namespace lexatlas
