#include "som/describe/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "som/describe/examples.hpp"
#include "som/describe/mixture.hpp"
#include "som/describe/naming.hpp"
#include "som/describe/terms.hpp"

namespace lexatlas {
namespace {

/// A topic's summary but for its label, which is settled among all topics.
struct Draft {
    ClusterSummary summary{};
    std::vector<Name> names{};
};

using Texts = std::vector<const Wording::Text*>;

/// Per topic: those of its texts that the wording has read.
std::vector<Texts> texts_of(const TopicSums& sums, const TopicTree& tree, const Wording& wording) {
    std::vector<Texts> texts(sums.topics().size());
    for (const Wording::Text& text : wording.texts()) {
        for (std::size_t level = 0; level < tree.levels(); ++level) {
            const Index id = sums.ids(level)[text.witness];
            if (id == no_index) break;
            const Index place = sums.places(level)[id];
            if (sums.topics()[place].level == level) texts[place].push_back(&text);
        }
    }
    return texts;
}

std::vector<Draft> draft_texts(const TopicSums& sums, const TopicTree& tree,
                               const Witnesses& witnesses) {
    const Wording& wording = *witnesses.wording;
    const std::string conjunction = conjunction_of(wording);
    const std::vector<Texts> texts = texts_of(sums, tree, wording);
    std::vector<Draft> drafts(texts.size());
    parallel_tasks(drafts.size(), [&](std::size_t t) {
        const Topic& topic = sums.topics()[t];
        const std::vector<float> values =
            term_scores(topic, sums.collection(), topic.level > tree.cluster_level() ? 0.5 : 0);
        const SparseRow scores{.columns = topic.sums.columns, .values = values};
        const auto holds = [&](Index witness) {
            return sums.ids(topic.level)[witness] == topic.id;
        };
        auto& [summary, names] = drafts[t];
        summary = {.terms = telling_terms(scores, wording, holds),
                   .examples = choose_examples(topic, scores, sums, witnesses),
                   .mixed = is_mixed(topic, sums.collection(), scores, witnesses.vectors)};
        names = propose_names(topic, scores, summary.terms, texts[t], wording, conjunction);
    });
    return drafts;
}

std::vector<Draft> draft_vectors(const TopicSums& sums, const Witnesses& witnesses) {
    std::vector<Draft> drafts(sums.topics().size());
    parallel_tasks(drafts.size(), [&](std::size_t t) {
        drafts[t].summary.examples = choose_examples(sums.topics()[t], {}, sums, witnesses);
    });
    return drafts;
}

/// Keeps the labels of a tree distinct.
class LabelRegister {
public:
    void reserve(std::string_view label, Draft& draft) {
        draft.summary.label = label;
        texts_.emplace(label);
    }

    /// Gives each topic of a level that has no label yet its best name that is still free, or else
    /// its number. The topic that would lose most by its second choice chooses first.
    void settle(std::span<const Index> places, std::string_view numbered, std::span<Draft> drafts) {
        std::vector<Index> order = sequence(places.size());
        std::ranges::stable_sort(order, {}, [&](Index id) {
            const std::vector<Name>& names = drafts[places[id]].names;
            return names.size() < 2 ? 0 : names[1].merit / names[0].merit;
        });
        for (const Index id : order) {
            auto& [summary, names] = drafts[places[id]];
            if (summary.label.empty()) summary.label = take(names);
            if (!summary.label.empty()) continue;
            summary.label = names.empty()
                                ? fmt::format("{}{}", numbered, id)
                                : fmt::format("{} ({}{})", names.front().phrase.text, numbered, id);
        }
    }

private:
    /// Empty if none is free. The same terms in another order are the same name.
    std::string take(std::span<const Name> names) {
        for (const auto& [phrase, merit] : names) {
            if (terms_.contains(phrase.terms) || !texts_.insert(phrase.text).second) continue;
            if (!phrase.terms.empty()) terms_.insert(phrase.terms);
            return phrase.text;
        }
        return {};
    }

    std::set<std::vector<Index>> terms_;
    std::set<std::string> texts_;
};

}  // namespace

std::vector<std::vector<ClusterSummary>> summarise_levels(const Placements& placements,
                                                          const TopicTree& tree,
                                                          const Witnesses& witnesses,
                                                          std::span<const StringList> kept) {
    const TopicSums sums(placements, tree, witnesses);
    std::vector<Draft> drafts =
        witnesses.wording ? draft_texts(sums, tree, witnesses) : draft_vectors(sums, witnesses);
    LabelRegister labels;
    for (std::size_t level = 0; level < kept.size(); ++level) {
        for (Index id = 0; id < kept[level].size(); ++id)
            labels.reserve(kept[level][id], drafts[sums.places(level)[id]]);
    }
    // The clusters are read most, so they choose first.
    labels.settle(sums.places(tree.cluster_level()), "cluster ", drafts);
    std::vector<std::vector<ClusterSummary>> levels(tree.levels());
    for (std::size_t level = 0; level < levels.size(); ++level) {
        labels.settle(sums.places(level), fmt::format("topic {}.", level), drafts);
        for (const Index place : sums.places(level)) {
            levels[level].push_back(drafts[place].summary);
            levels[level].back().size = sums.topics()[place].size;
        }
        for (Index id = 0; level < kept.size() && id < kept[level].size(); ++id)
            levels[level][id].label = kept[level][id];
    }
    return levels;
}

}  // namespace lexatlas
