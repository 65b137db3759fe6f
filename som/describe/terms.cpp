#include "som/describe/terms.hpp"

#include <algorithm>
#include <set>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace lexatlas {
namespace {

/// The phrases for the terms that weigh most in a row, best first, leaving out those that only
/// repeat a better one ("fight", "fighter").
std::vector<std::string> telling_phrases(const SparseRow& scores, std::size_t count,
                                         const std::function<Phrase(Index)>& phrase_for) {
    std::vector<Index> order = sequence(scores.size());
    const auto worse = [&](Index a, Index b) {
        return std::pair(scores.values[a], b) < std::pair(scores.values[b], a);
    };
    std::ranges::make_heap(order, worse);
    std::vector<std::string> phrases;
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
        const auto is_used = [&](Index part) { return used.contains(part); };
        const auto repeated = [&](const std::string& better) {
            return repeats(phrase.text, better);
        };
        if (phrase.text.empty() || std::ranges::any_of(phrase.terms, is_used) ||
            std::ranges::any_of(phrases, repeated))
            continue;
        used.insert(phrase.terms.begin(), phrase.terms.end());
        phrases.push_back(std::move(phrase.text));
    }
    return phrases;
}

}  // namespace

bool repeats(std::string_view one, std::string_view other) {
    std::string a = ascii_lower(one);
    std::string b = ascii_lower(other);
    if (a.size() > b.size()) std::swap(a, b);
    const std::size_t shared = std::ranges::mismatch(a, b).in1 - a.begin();
    const bool same_stem = shared == a.size() ? shared >= 4 || b.size() <= shared + 2
                                              : shared >= 5 && shared + 2 >= a.size();
    return same_stem || std::ranges::count(split(b, ' '), a) > 0;
}

std::vector<std::string> telling_terms(const SparseRow& scores, const Wording& wording,
                                       const Wording::Filter& passes) {
    constexpr std::size_t count = 10;
    return telling_phrases(scores, count, [&](Index term) { return wording.phrase(term, passes); });
}

std::vector<std::vector<std::string>> unit_terms(const SparseCodebook& codebook,
                                                 const Wording& wording) {
    constexpr std::size_t count = 5;
    const SparseMatrix weights = transpose(codebook.weights);
    const auto word = [&](Index term) { return Phrase{.text = wording.word(term)}; };
    std::vector<std::vector<std::string>> terms(weights.rows());
    parallel_for(terms.size(), [&](std::size_t unit) {
        terms[unit] = telling_phrases(weights.row(unit), count, word);
    });
    return terms;
}

}  // namespace lexatlas
