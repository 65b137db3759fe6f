#include "som/describe/phrases.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "som/describe/lists.hpp"
#include "som/describe/neighbours.hpp"
#include "tokenize/tokenizer.hpp"
#include "tokenize/words/stop_words.hpp"

namespace lexatlas {
namespace {

using Use = Wording::Use;

struct Sighting {
    Use use;
    KeySet keys;
};

/// Where words have no spaces between them, a space parts clauses as a comma does.
bool continues_clause(const Wording::Text& text, Index w) {
    return w < text.words.size() && text.words[w].joined &&
           (text.spellings.gaps[w] != " " || !is_unspaced(text.folded[w]));
}

/// Adds the phrases that start at a key. `keys` has each word's key, or `no_index`.
void add_sightings(const Wording::Text& text, std::span<const Index> keys, Index start,
                   std::vector<std::pair<std::uint64_t, Sighting>>& sightings) {
    constexpr Index most_words = 5;
    constexpr Index longest_gap = 2;
    const std::span words = text.words;
    // "not working" and "top up" mean something else without their function words.
    const Index first =
        words[start].joined && is_negation(text.folded[start - 1]) ? start - 1 : start;
    KeySet held;
    for (Index last = start, gap = 0; last < std::min<Index>(start + most_words, words.size());
         ++last) {
        if (last > start && !continues_clause(text, last)) break;
        if (keys[last] == no_index) {
            if (words[last].term != no_index || is_number(text.folded[last]) || ++gap > longest_gap)
                break;
            continue;
        }
        if (held[keys[last]]) break;
        held.set(keys[last]);
        gap = 0;
        const bool has_particle =
            continues_clause(text, last + 1) && is_particle(text.folded[last + 1]);
        const Use use{.text = &text, .first = first, .last = has_particle ? last + 1 : last};
        sightings.emplace_back(held.to_ullong(), Sighting{.use = use, .keys = held});
    }
}

/// The first in each text.
std::vector<Use> one_a_text(std::vector<Use> uses) {
    uses.erase(std::ranges::unique(uses, {}, &Use::text).begin(), uses.end());
    return uses;
}

/// Keeps the uses that pass, if they are enough.
void prefer(std::vector<Use>& uses, bool (*passes)(const Use&)) {
    std::vector<Use> passed;
    std::ranges::copy_if(uses, std::back_inserter(passed), passes);
    if (one_a_text(passed).size() >= std::max(Wording::fewest_texts, uses.size() / 25))
        uses = std::move(passed);
}

/// Those that have the commonest order and function words.
std::vector<Use> in_commonest_words(std::span<const Use> uses) {
    std::vector<std::pair<std::uint64_t, Use>> keyed;
    for (const Use& use : uses) keyed.emplace_back(stems_of(use), use);
    auto wordings = groups_of(std::move(keyed), 1);
    return std::move(*std::ranges::max_element(wordings, {}, &std::vector<Use>::size));
}

/// From all the sightings of one set of keys.
KeyPhrase phrase_of(std::span<const Sighting> sightings) {
    std::vector<Use> all(sightings.size());
    std::ranges::transform(sightings, all.begin(), &Sighting::use);
    KeyPhrase phrase{.keys = sightings.front().keys,
                     .contexts = count_contexts(one_a_text(all)),
                     .uses = in_commonest_words(all)};
    phrase.wholeness = wholeness_of(phrase.uses);
    phrase.is_name = is_a_name(phrase.uses);
    phrase.as_noun = phrase.is_name ? 1 : noun_evidence(phrase.uses);
    // At a clause's end and with no article it has the form for a heading: "Olympics", "songs".
    prefer(phrase.uses, [](const Use& use) { return !runs_on(use); });
    if (phrase.keys.count() == 1) prefer(phrase.uses, is_bare);
    return phrase;
}

}  // namespace

KeyPhrases find_phrases(std::span<const Wording::Text* const> texts, std::span<const Index> keys) {
    std::unordered_map<Index, Index> key_of;
    for (Index key = 0; key < keys.size(); ++key) key_of[keys[key]] = key;
    KeyPhrases found{.keys = std::vector<KeyUse>(keys.size())};
    std::vector<std::pair<std::uint64_t, Sighting>> sightings;
    std::vector<Index> keys_of_words;
    for (Index t = 0; t < texts.size(); ++t) {
        keys_of_words.clear();
        for (const Wording::Word& word : texts[t]->words) {
            const auto key = word.by_address ? key_of.end() : key_of.find(word.term);
            keys_of_words.push_back(key == key_of.end() ? no_index : key->second);
        }
        for (Index w = 0; w < keys_of_words.size(); ++w) {
            if (keys_of_words[w] == no_index) continue;
            found.keys[keys_of_words[w]].texts.set(t);
            add_sightings(*texts[t], keys_of_words, w, sightings);
        }
    }
    for (const auto& group : groups_of(std::move(sightings), Wording::fewest_texts)) {
        KeyPhrase phrase = phrase_of(group);
        if (phrase.keys.count() == 1)
            found.keys[std::countr_zero(phrase.keys.to_ullong())].contexts = phrase.contexts;
        if (one_a_text(phrase.uses).size() >= Wording::fewest_texts)
            found.phrases.push_back(std::move(phrase));
    }
    return found;
}

}  // namespace lexatlas
