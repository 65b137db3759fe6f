#include "som/describe/neighbours.hpp"

#include <algorithm>
#include <array>

#include "core/statistics.hpp"
#include "tokenize/tokenizer.hpp"

namespace lexatlas {
namespace {

/// Articles and possessives.
bool is_determiner(std::string_view word) {
    constexpr auto determiners = std::to_array<std::string_view>(
        {"the", "a",   "an",  "my",  "your", "his",  "her",   "its", "our", "their",
         "der", "die", "das", "den", "ein",  "eine", "einen", "le",  "la",  "les",
         "un",  "une", "el",  "los", "las",  "una",  "il",    "het", "een", "uma"});
    return std::ranges::find(determiners, word) != determiners.end();
}

/// Those that do not also lead an infinitive, as "to" and "de" do.
bool is_preposition(std::string_view word) {
    constexpr auto prepositions =
        std::to_array<std::string_view>({"of", "in", "on", "at", "from", "with", "about", "von",
                                         "mit", "dans", "avec", "en", "con", "van"});
    return std::ranges::find(prepositions, word) != prepositions.end();
}

/// The place of the word before or after, or `no_index` at the edge of a clause.
Index before(const Wording::Use& use) {
    return use.text->words[use.first].joined ? use.first - 1 : no_index;
}
Index after(const Wording::Use& use) {
    const std::span words = use.text->words;
    return use.last + 1 < words.size() && words[use.last + 1].joined ? use.last + 1 : no_index;
}

bool is_term_or_determiner(const Wording::Text& text, Index w) {
    return w != no_index && (text.words[w].term != no_index || is_determiner(text.folded[w]));
}

std::size_t count_repeats(std::vector<std::uint64_t> keys) {
    std::ranges::sort(keys);
    return std::ranges::unique(keys).size();
}

std::size_t count_of_commonest(std::vector<std::uint32_t> keys) {
    std::ranges::sort(keys);
    std::size_t most = 0;
    for (std::size_t i = 0; i + most < keys.size();) {
        if (keys[i] == keys[i + most]) {
            ++most;
        } else {
            ++i;
        }
    }
    return most;
}

}  // namespace

bool runs_on(const Wording::Use& use) {
    return is_term_or_determiner(*use.text, after(use));
}

bool is_bare(const Wording::Use& use) {
    return before(use) != no_index && is_preposition(use.text->folded[before(use)]);
}

bool is_an_action(const Wording::Use& use) {
    return use.first < use.last && is_determiner(use.text->folded[use.first + 1]);
}

std::size_t count_contexts(std::span<const Wording::Use> uses) {
    constexpr Index reach = 6;
    std::vector<std::uint64_t> left;
    std::vector<std::uint64_t> right;
    for (const auto& [text, first, last] : uses) {
        if (first >= reach)
            left.push_back(stems_of({.text = text, .first = first - reach, .last = last}));
        if (last + reach < text->words.size())
            right.push_back(stems_of({.text = text, .first = first, .last = last + reach}));
    }
    return uses.size() - std::max(count_repeats(std::move(left)), count_repeats(std::move(right)));
}

double wholeness_of(std::span<const Wording::Use> uses) {
    std::vector<std::uint32_t> left;
    std::vector<std::uint32_t> right;
    for (const Wording::Use& use : uses) {
        const Wording::Text& text = *use.text;
        if (const Index w = after(use); w != no_index) right.push_back(text.words[w].stem);
        const Index w = before(use);
        if (w == no_index) continue;
        // Any number is the same neighbour, and a function word is none unless it is glued on.
        if (is_number(text.folded[w])) {
            left.push_back(0);
        } else if (text.words[w].term != no_index || text.spellings.gaps[use.first] != " ") {
            left.push_back(text.words[w].stem);
        }
    }
    const double torn =
        ratio(std::max(count_of_commonest(std::move(left)), count_of_commonest(std::move(right))),
              uses.size() + 1);
    const double open = ratio(std::ranges::count_if(uses, runs_on), uses.size());
    return (1 - 0.8 * torn * torn) * (1 - 0.3 * open * open);
}

bool is_a_name(std::span<const Wording::Use> uses) {
    const auto has_capital = [](const Wording::Use& use) {
        const char initial = use.text->spellings.words[use.last].front();
        return initial >= 'A' && initial <= 'Z';
    };
    return ratio(std::ranges::count_if(uses, has_capital), uses.size()) > 0.8;
}

double noun_evidence(std::span<const Wording::Use> uses) {
    constexpr double usual_for_nouns = 0.12;
    // These scripts have no articles to tell by.
    if (is_unspaced(uses.front().text->folded[uses.front().last])) return 1;
    const auto stands_as_noun = [](const Wording::Use& use) {
        if (before(use) == no_index || runs_on(use)) return false;
        // "in Baghdad killed" shows nothing of "killed".
        return is_determiner(use.text->folded[before(use)]) ||
               (use.first == use.last && is_bare(use));
    };
    return std::min(
        1.0, ratio(std::ranges::count_if(uses, stands_as_noun), uses.size()) / usual_for_nouns);
}

}  // namespace lexatlas
