#include "som/labels.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "tokenize/tokenizer.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t label_terms = 3;
constexpr std::size_t listed_terms = 10;
constexpr std::size_t listed_examples = 5;

/// Not a number, a single character, a host name or a run of characters.
bool can_label(std::string_view term) {
    const auto letters = std::ranges::count_if(term, [](unsigned char c) { return c >= 'a'; });
    const auto characters = std::ranges::count_if(term, [](char c) { return (c & 0xC0) != 0x80; });
    const std::size_t dot = term.find('.');
    return !term.starts_with(character_mark) && characters >= 2 && letters >= 2 &&
           2 * letters >= std::ssize(term) && (dot == std::string_view::npos || dot == 1);
}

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
    std::vector<double> totals(sums.width);
    for (std::size_t at = 0; at < sums.nonzeros(); ++at)
        totals[sums.columns[at]] += sums.values[at];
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

/// The members nearest to the cluster's scores, for text with both under a square root, so that a
/// document needs many of the telling terms and not just the first.
std::vector<Index> typical_members(std::span<const Index> members, const SparseRow& scores,
                                   const SparseMatrix& shares, bool of_text) {
    std::vector<float> profile(shares.width);
    for (std::size_t i = 0; i < scores.size(); ++i) profile[scores.columns[i]] = scores.values[i];
    std::vector<std::pair<float, Index>> ranked;
    for (const Index d : members) {
        const SparseRow row = shares.row(d);
        float nearness = 0;
        for (std::size_t i = 0; i < row.size(); ++i) {
            const float product = row.values[i] * profile[row.columns[i]];
            nearness += of_text ? std::sqrt(product) : product;
        }
        ranked.emplace_back(-nearness, d);
    }
    std::ranges::make_heap(ranked, std::greater{});
    std::vector<Index> examples;
    while (examples.size() < listed_examples && !ranked.empty()) {
        std::ranges::pop_heap(ranked, std::greater{});
        const SparseRow row = shares.row(ranked.back().second);
        const auto alike = [&](Index example) {
            const SparseRow other = shares.row(example);
            return dot(row, other) > 0.9 * std::sqrt(squared_norm(row) * squared_norm(other));
        };
        if (std::ranges::none_of(examples, alike)) examples.push_back(ranked.back().second);
        ranked.pop_back();
    }
    return examples;
}

}  // namespace

std::vector<std::string> telling_terms(const SparseRow& scores, const StringList& vocabulary,
                                       std::size_t count) {
    std::vector<Index> order = sequence(vocabulary.empty() ? 0 : scores.size());
    const auto worse = [&](Index a, Index b) {
        return std::pair(scores.values[a], b) < std::pair(scores.values[b], a);
    };
    std::ranges::make_heap(order, worse);
    std::vector<std::string> terms;
    for (; terms.size() < count && !order.empty(); order.pop_back()) {
        std::ranges::pop_heap(order, worse);
        const std::string_view term = vocabulary[scores.columns[order.back()]];
        const auto repeated = [&](const std::string& better) { return repeats(term, better); };
        if (can_label(term) && std::ranges::none_of(terms, repeated)) terms.emplace_back(term);
    }
    return terms;
}

std::vector<ClusterSummary> summarise_clusters(const Mapping& mapping,
                                               const StringList& vocabulary) {
    std::vector<std::vector<Index>> members(mapping.model.clusters());
    for (Index d = 0; d < mapping.placements.clusters.size(); ++d) {
        if (const Index cluster = mapping.placements.clusters[d]; cluster != no_index)
            members[cluster].push_back(d);
    }
    const bool of_text = !vocabulary.empty();
    const SparseMatrix scores =
        of_text ? term_scores(mapping.model.cluster_sums()) : mapping.model.cluster_sums();
    const SparseMatrix& shares = mapping.shares->host();
    std::vector<ClusterSummary> summaries(members.size());
    parallel_tasks(members.size(), [&](std::size_t c) {
        summaries[c] = {.size = members[c].size(),
                        .terms = telling_terms(scores.row(c), vocabulary, listed_terms),
                        .examples = typical_members(members[c], scores.row(c), shares, of_text)};
    });

    std::set<std::string> taken;
    for (std::size_t c = 0; c < summaries.size(); ++c) {
        const std::span<const std::string> terms = summaries[c].terms;
        std::string& label = summaries[c].label;
        for (std::size_t count = std::min(label_terms, terms.size()); count <= terms.size();
             ++count) {
            label = fmt::format("{}", fmt::join(terms.first(count), ", "));
            if (!taken.contains(label)) break;
        }
        if (label.empty() || !taken.insert(label).second) label = fmt::format("cluster {}", c);
    }
    return summaries;
}

}  // namespace lexatlas
