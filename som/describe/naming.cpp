#include "som/describe/naming.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/statistics.hpp"
#include "som/describe/candidates.hpp"
#include "som/describe/lists.hpp"
#include "tokenize/tokenizer.hpp"

namespace lexatlas {
namespace {

/// A phrase that names only some of a topic's texts is too narrow a name for it. A noun that stands
/// far above all other candidates ("hockey") is the subject even of texts that do not have it.
bool covers(const Candidate& candidate, std::span<const Candidate> all, std::size_t texts) {
    const auto is_rival = [&](const Candidate& other) {
        return (other.keys & candidate.keys).none() && 1.15 * other.merit > candidate.merit;
    };
    const bool leads = candidate.as_noun > 0.5 && std::ranges::none_of(all, is_rival);
    return ratio(candidate.texts.count(), texts) >= (leads ? 0.33 : 0.65);
}

/// The candidate that names most of the texts that the best one does not, if there is one.
const Candidate* other_half(std::span<const Candidate> all, std::size_t texts) {
    const auto found = std::ranges::find_if(all, [&](const Candidate& other) {
        const TextSet& named = all.front().texts;
        return (other.keys & all.front().keys).none() &&
               (other.texts & ~named).count() >= std::max(Wording::fewest_texts, texts / 4) &&
               5 * (other.texts & named).count() < other.texts.count() &&
               ratio((other.texts | named).count(), texts) >= 0.7;
    });
    return found == all.end() ? nullptr : &*found;
}

/// "a, b and c". Empty unless there are two.
std::string list_of(std::span<const std::string> terms, std::string_view conjunction) {
    if (terms.size() < 2) return {};
    if (terms.size() == 2) return fmt::format("{}{}{}", terms[0], conjunction, terms[1]);
    return fmt::format("{}{}{}{}{}", terms[0], is_unspaced(terms[0]) ? "、" : ", ", terms[1],
                       conjunction, terms[2]);
}

}  // namespace

std::vector<Name> propose_names(const Topic& topic, const SparseRow& scores,
                                std::span<const std::string> terms,
                                const std::vector<const Wording::Text*>& texts,
                                const Wording& wording, std::string_view conjunction) {
    const auto some = evenly(texts, TextSet().size());
    const std::vector<Candidate> candidates = find_candidates(topic, scores, some, wording);
    std::vector<Name> names;
    double list_merit = 0;
    for (const Candidate& candidate : candidates) {
        // A phrase tells more than its one word would.
        const double merit = candidate.merit * (candidate.is_one_word ? 0.62 : 1);
        list_merit = std::max(list_merit, 0.55 * candidate.merit);
        names.push_back({.phrase = candidate.phrase,
                         .merit = covers(candidate, candidates, some.size()) ? merit : merit / 2});
        std::ranges::sort(names.back().phrase.terms);
    }
    if (const Candidate* other = other_half(candidates, some.size())) {
        const Candidate& first = candidates.front();
        names.push_back({.phrase = {.text = fmt::format("{}{}{}", first.phrase.text, conjunction,
                                                        other->phrase.text)},
                         .merit = first.merit});
    }
    if (std::string list = list_of(terms, conjunction); !list.empty())
        names.push_back({.phrase = {.text = std::move(list)}, .merit = list_merit});
    std::ranges::stable_sort(names, std::greater{}, &Name::merit);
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
