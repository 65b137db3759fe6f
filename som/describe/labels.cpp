#include "som/describe/labels.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/statistics.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t listed_terms = 10;
constexpr std::size_t listed_examples = 5;

/// One is nearly the start of the other, or a word of it.
bool repeats(std::string_view a, std::string_view b) {
    if (a.size() > b.size()) std::swap(a, b);
    const std::size_t shared = std::ranges::mismatch(a, b).in1 - a.begin();
    const bool same_stem = shared == a.size() ? shared >= 4 || b.size() <= shared + 2
                                              : shared >= 5 && shared + 2 >= a.size();
    return same_stem || std::ranges::count(split(b, ' '), a) > 0;
}

/// Clusters x terms: p(t|c) ln(p(t|c) / p(t)), each term's part in how a cluster differs from the
/// collection. With one cluster nothing differs, and the small constant leaves the commonest terms.
SparseMatrix term_scores(SparseMatrix sums) {
    const std::vector<double> totals = column_totals(sums);
    const double total = std::accumulate(totals.begin(), totals.end(), 0.0);
    parallel_for(sums.rows(), [&](std::size_t c) {
        const double size =
            std::accumulate(sums.row(c).values.begin(), sums.row(c).values.end(), 0.0);
        for (auto at = sums.offsets[c]; at < sums.offsets[c + 1]; ++at) {
            const double share = sums.values[at] / size;
            const double lift = std::log(share * total / totals[sums.columns[at]]);
            sums.values[at] = static_cast<float>(share * (std::max(lift, 0.0) + 1e-3));
        }
    });
    return sums;
}

/// The phrases for the terms that weigh most in a row, best first, leaving out those that only
/// repeat a better one ("fight", "fighter").
std::vector<Phrase> telling_phrases(const SparseRow& scores, std::size_t count,
                                    const std::function<Phrase(Index)>& phrase_for) {
    std::vector<Index> order = sequence(scores.size());
    const auto worse = [&](Index a, Index b) {
        return std::pair(scores.values[a], b) < std::pair(scores.values[b], a);
    };
    std::ranges::make_heap(order, worse);
    std::vector<Phrase> phrases;
    std::set<Index> used;
    constexpr float negligible = 0.02F;
    float best_score = 0;
    for (; phrases.size() < count && !order.empty(); order.pop_back()) {
        std::ranges::pop_heap(order, worse);
        const Index term = scores.columns[order.back()];
        if (phrases.empty()) best_score = scores.values[order.back()];
        if (scores.values[order.back()] < negligible * best_score) break;
        if (used.contains(term)) continue;
        Phrase phrase = phrase_for(term);
        const auto is_used = [&](Index part) { return part != no_index && used.contains(part); };
        const auto repeated = [&](const Phrase& better) {
            return repeats(ascii_lower(phrase.text), ascii_lower(better.text));
        };
        if (phrase.text.empty() || std::ranges::any_of(phrase.terms, is_used) ||
            std::ranges::any_of(phrases, repeated))
            continue;
        used.insert(phrase.terms.begin(), phrase.terms.end());
        // The term that it stands for comes first.
        phrase.terms.insert(phrase.terms.begin(), term);
        phrases.push_back(std::move(phrase));
    }
    return phrases;
}

/// The members nearest to a profile: for texts the root of the terms' scores, so that a document
/// needs many of the telling terms and not just the first, and else the members' mean.
std::vector<Index> typical_members(std::span<const Index> members, const SparseRow& scores,
                                   const Witnesses& witnesses) {
    const Matrix& vectors = witnesses.vectors;
    std::vector<float> profile(vectors.width());
    for (std::size_t i = 0; i < scores.size(); ++i) {
        profile[scores.columns[i]] = witnesses.wording
                                         ? std::sqrt(scores.values[i])
                                         : scores.values[i] / static_cast<float>(members.size());
    }
    // Of texts, the longest are nearest to any profile and the shortest say little.
    std::vector<std::size_t> lengths(members.size());
    std::ranges::transform(members, lengths.begin(),
                           [&](Index member) { return vectors.row(member).size(); });
    const bool choosy = witnesses.wording != nullptr && members.size() >= 10 * listed_examples;
    const std::size_t shortest = choosy ? quantile(lengths, 0.35) : 0;
    const std::size_t longest = choosy ? quantile(lengths, 0.8) : SIZE_MAX;
    std::vector<std::pair<float, Index>> ranked;
    for (const Index member : members) {
        const SparseRow row = vectors.row(member);
        if (row.size() < shortest || row.size() > longest) continue;
        float distance = 0;
        for (std::size_t i = 0; i < row.size(); ++i)
            distance += row.values[i] *
                        ((witnesses.wording ? 0 : row.values[i] / 2) - profile[row.columns[i]]);
        ranked.emplace_back(distance, member);
    }
    std::ranges::make_heap(ranked, std::greater{});
    constexpr double too_alike = 0.6;
    std::vector<Index> examples;
    for (; examples.size() < listed_examples && !ranked.empty(); ranked.pop_back()) {
        std::ranges::pop_heap(ranked, std::greater{});
        const auto alike = [&](Index example) {
            return witnesses.wording &&
                   dot(vectors.row(ranked.back().second), vectors.row(example)) > too_alike;
        };
        if (std::ranges::none_of(examples, alike)) examples.push_back(ranked.back().second);
    }
    for (Index& example : examples) example = witnesses.documents[example];
    return examples;
}

/// Groups that are told apart from each other: all clusters, or the parts of one.
struct Siblings {
    std::vector<std::vector<Index>> members;  ///< Among the witnesses.
    std::function<bool(Index document, std::size_t group)> holds;
    std::size_t label_phrases;
    std::set<Index> spent_terms;  ///< Those in their parent's label.
};

/// Fills in terms, examples and labels, and returns the terms in each label. A label takes only the
/// terms that no sibling has a better claim to, as long as it has any.
std::vector<std::set<Index>> describe(const Siblings& siblings, const Witnesses& witnesses,
                                      std::span<ClusterSummary> summaries) {
    SparseMatrix scores = sum_rows(witnesses.vectors, siblings.members);
    if (witnesses.wording) scores = term_scores(std::move(scores));
    const SparseMatrix claims = transpose(scores);
    std::vector<std::set<Index>> label_terms(summaries.size());
    parallel_for(summaries.size(), [&](std::size_t g) {
        summaries[g].examples = typical_members(siblings.members[g], scores.row(g), witnesses);
        if (!witnesses.wording) return;
        std::vector<Phrase> phrases = telling_phrases(scores.row(g), listed_terms, [&](Index term) {
            return witnesses.wording->phrase(
                term, [&](Index document) { return siblings.holds(document, g); });
        });
        for (const Phrase& phrase : phrases) summaries[g].terms.push_back(phrase.text);
        const auto others = std::ranges::stable_partition(phrases, [&](const Phrase& phrase) {
            const SparseRow row = claims.row(phrase.terms.front());
            return row.columns[std::ranges::max_element(row.values) - row.values.begin()] == g &&
                   !siblings.spent_terms.contains(phrase.terms.front());
        });
        if (others.size() < phrases.size()) phrases.erase(others.begin(), others.end());
        phrases.resize(std::min(phrases.size(), siblings.label_phrases));
        for (const Phrase& phrase : phrases) {
            (summaries[g].label += summaries[g].label.empty() ? "" : ", ") += phrase.text;
            label_terms[g].insert(phrase.terms.begin(), phrase.terms.end());
        }
    });
    return label_terms;
}

void number_unlabelled(std::span<ClusterSummary> summaries, std::string_view prefix) {
    std::set<std::string> taken;
    for (std::size_t g = 0; g < summaries.size(); ++g) {
        std::string& label = summaries[g].label;
        if (label.empty()) label = fmt::format("{}{}", prefix, g);
        if (!taken.insert(label).second) label += fmt::format(" ({})", g);
    }
}

}  // namespace

std::vector<ClusterSummary> summarise_clusters(const Placements& placements, std::size_t clusters,
                                               const Witnesses& witnesses) {
    std::vector<ClusterSummary> summaries(clusters);
    for (const Placement& placement : placements) {
        if (!placement.placed()) continue;
        ClusterSummary& cluster = summaries[placement.cluster];
        cluster.subclusters.resize(
            std::max<std::size_t>(cluster.subclusters.size(), placement.subcluster + 1));
        ++cluster.size;
        ++cluster.subclusters[placement.subcluster].size;
    }
    Siblings all{.members = std::vector<std::vector<Index>>(clusters),
                 .holds = [&](Index d, std::size_t c) { return placements[d].cluster == c; },
                 .label_phrases = 3,
                 .spent_terms = {}};
    for (Index w = 0; w < witnesses.documents.size(); ++w) {
        if (const Placement& at = placements[witnesses.documents[w]]; at.placed())
            all.members[at.cluster].push_back(w);
    }
    const std::vector<std::set<Index>> label_terms = describe(all, witnesses, summaries);
    number_unlabelled(summaries, "cluster ");

    parallel_for(clusters, [&](std::size_t c) {
        Siblings parts{.members = std::vector<std::vector<Index>>(summaries[c].subclusters.size()),
                       .holds =
                           [&](Index d, std::size_t part) {
                               return placements[d].cluster == c &&
                                      placements[d].subcluster == part;
                           },
                       .label_phrases = 2,
                       .spent_terms = label_terms[c]};
        for (const Index w : all.members[c])
            parts.members[placements[witnesses.documents[w]].subcluster].push_back(w);
        describe(parts, witnesses, summaries[c].subclusters);
        number_unlabelled(summaries[c].subclusters, fmt::format("cluster {}.", c));
    });
    return summaries;
}

std::vector<std::vector<ClusterSummary>> summarise_levels(const Placements& placements,
                                                          const TopicTree& tree,
                                                          const Witnesses& witnesses) {
    std::vector<std::vector<ClusterSummary>> levels(tree.levels());
    for (std::size_t level = 0; level < levels.size(); ++level) {
        Placements flat = placements;
        for (Placement& at : flat) {
            at.cluster = tree.topic_of(at.leaf, level);
            at.subcluster = 0;
        }
        levels[level] = summarise_clusters(flat, tree.topics(level), witnesses);
        for (ClusterSummary& topic : levels[level]) topic.subclusters.clear();
    }
    return levels;
}

std::vector<std::vector<std::string>> unit_terms(const SparseCodebook& codebook,
                                                 const Wording& wording) {
    constexpr std::size_t count = 5;
    const SparseMatrix weights = transpose(codebook.weights);
    std::vector<std::vector<std::string>> terms(weights.rows());
    parallel_for(terms.size(), [&](std::size_t unit) {
        const auto word = [&](Index term) { return Phrase{.text = wording.word(term)}; };
        for (Phrase& phrase : telling_phrases(weights.row(unit), count, word))
            terms[unit].push_back(std::move(phrase.text));
    });
    return terms;
}

}  // namespace lexatlas
