#include "som/describe/naming.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/statistics.hpp"
#include "som/describe/candidates.hpp"
#include "som/describe/lists.hpp"
#include "som/describe/terms.hpp"
#include "tokenize/tokenizer.hpp"

namespace lexatlas {
namespace {

/// One candidate, or two.
struct Choice {
    const Candidate* first;
    const Candidate* second;
    double merit;
    bool is_compound = false;
};

double overlap_of(const Candidate& a, const Candidate& b) {
    return ratio((a.texts & b.texts).count(), std::min(a.texts.count(), b.texts.count()));
}

/// Where a script has no spaces, two words that go together make a phrase by standing side by side.
bool make_a_compound(const Candidate& a, const Candidate& b) {
    return a.is_one_word && b.is_one_word && (a.keys & b.keys).none() &&
           (a.texts & b.texts).count() >= Wording::fewest_texts && overlap_of(a, b) > 0.15 &&
           is_unspaced(a.phrase.text) && is_unspaced(b.phrase.text);
}

/// The second counts for the texts that the first does not name. The more of them the first names,
/// the more the second must add. 0 if it does not.
double merit_of_pair(const Candidate& first, const Candidate& second, std::size_t texts) {
    constexpr std::size_t most_words = 5;
    if ((first.keys & second.keys).any() || first.words + second.words > most_words) return 0;
    if (std::min(first.texts.count(), second.texts.count()) < Wording::fewest_texts) return 0;
    // Only nouns read well on both sides of "and".
    const auto as_half = [](const Candidate& half) {
        return half.merit * std::lerp(0.6, 1.0, half.as_noun);
    };
    const double covered = ratio(first.texts.count(), texts);
    const double gain = (1 - overlap_of(first, second)) * as_half(second);
    if (gain < 0.5 * covered * first.merit) return 0;
    return std::lerp(0.85, 0.47, covered) * (as_half(first) + gain);
}

/// The best first.
std::vector<Choice> choices_among(std::span<const Candidate> candidates, std::size_t texts) {
    std::vector<Choice> choices;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        const Candidate& first = candidates[i];
        // A phrase tells more than its one word would.
        const double alone = first.merit * (first.is_one_word ? 0.62 : 1);
        choices.push_back({.first = &first, .second = nullptr, .merit = alone});
        for (const Candidate& second : candidates.subspan(i + 1)) {
            if (make_a_compound(first, second)) {
                const bool leads = first.place <= second.place;
                choices.push_back({.first = leads ? &first : &second,
                                   .second = leads ? &second : &first,
                                   .merit = std::pow(overlap_of(first, second), 0.25) *
                                            (first.merit + second.merit),
                                   .is_compound = true});
            } else if (const double merit = merit_of_pair(first, second, texts); merit > 0) {
                choices.push_back({.first = &first, .second = &second, .merit = merit});
            }
        }
    }
    std::ranges::stable_sort(choices, std::greater{}, &Choice::merit);
    return choices;
}

}  // namespace

std::vector<Name> propose_names(const Topic& topic, const SparseRow& scores,
                                const std::vector<const Wording::Text*>& texts,
                                const Wording& wording, std::string_view conjunction) {
    constexpr std::size_t enough = 20;
    const auto some = evenly(texts, TextSet().size());
    const std::vector<Candidate> candidates = find_candidates(topic, scores, some, wording);
    std::vector<Name> names;
    for (const auto& [first, second, merit, is_compound] : choices_among(candidates, some.size())) {
        Phrase phrase = first->phrase;
        if (second) {
            const auto& [text, terms] = second->phrase;
            if (repeats(phrase.text, text) || (phrase.text + text).find(conjunction) != npos)
                continue;
            phrase.text.append(is_compound ? "" : conjunction).append(text);
            phrase.terms.insert(phrase.terms.end(), terms.begin(), terms.end());
        }
        std::ranges::sort(phrase.terms);
        names.push_back({.phrase = std::move(phrase), .merit = merit});
        if (names.size() == enough) break;
    }
    return names;
}

std::string conjunction_of(const Wording& wording) {
    // Only those that are no commoner word of another language.
    constexpr auto conjunctions = std::to_array<std::string_view>(
        {"and", "und", "et", "y", "och", "og", "ja", "és", "ve", "и", "και", "和", "与", "と"});
    constexpr std::size_t enough_texts = 1000;
    const std::span texts = wording.texts();
    std::array<std::size_t, conjunctions.size()> counts{};
    std::size_t words = 0;
    for (std::size_t t = 0; t < texts.size(); t += 1 + texts.size() / enough_texts) {
        const Wording::Text& text = texts[t];
        words += text.words.size();
        for (std::size_t w = 0; w < text.words.size(); ++w) {
            const auto* const found = std::ranges::find(conjunctions, text.folded[w]);
            if (found != conjunctions.end()) ++counts.at(found - conjunctions.begin());
        }
    }
    const auto* const commonest = std::ranges::max_element(counts);
    constexpr double least_share = 0.001;
    if (ratio(*commonest, words) < least_share) return " & ";
    const std::string word(conjunctions.at(commonest - counts.begin()));
    return is_unspaced(word) ? word : ' ' + word + ' ';
}

}  // namespace lexatlas
