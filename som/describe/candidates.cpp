#include "som/describe/candidates.hpp"

#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"
#include "som/describe/lists.hpp"
#include "som/describe/neighbours.hpp"

namespace lexatlas {
namespace {

/// A term that may be in the name.
struct Key {
    Index term = 0;
    bool stands_alone = false;
    KeyUse use{};
    double weight = 0;
};

/// 1 for a term that all the topic's parts use alike, less for one that is the matter of a few.
double evenness(const Topic& topic, Index term) {
    double sum = topic.parts.empty() ? 1 : 0;
    for (const Topic* part : topic.parts)
        sum += part->mass / topic.mass * std::sqrt(part->share_of(term) / topic.share_of(term));
    return sum;
}

/// The topic's share of the term's uses in its parent, times that in the collection.
double claim(const Topic& topic, Index term) {
    const auto uses_in = [&](const Topic& some) { return some.share_of(term) * some.mass; };
    const Topic* collection = topic.parent;
    while (collection->parent) collection = collection->parent;
    return uses_in(topic) / uses_in(*topic.parent) * uses_in(topic) / uses_in(*collection);
}

/// A term names a topic well if it has a high score, many texts open with it in words of their own,
/// it holds for all the parts, and other topics leave it to this one.
double weight_of(const Key& key, double score, const Topic& topic) {
    const double contexts = static_cast<double>(key.use.contexts) + 0.5;
    return std::pow(score, 0.6) * std::pow(contexts, 0.4) * evenness(topic, key.term) *
           std::pow(claim(topic, key.term), 0.2) * (key.stands_alone ? 1 : 0.85);
}

std::vector<const Key*> keys_in(const KeySet& set, std::span<const Key> keys) {
    std::vector<const Key*> held;
    for (std::size_t k = 0; k < keys.size(); ++k) {
        if (set[k]) held.push_back(&keys[k]);
    }
    std::ranges::stable_sort(held, std::greater{}, &Key::weight);
    return held;
}

/// Each key adds its weight, as far as the texts that have it have the other keys too, and the
/// phrase itself. `held` has the heaviest first.
double weight_of(const KeyPhrase& phrase, std::span<const Key* const> held) {
    const TextSet& head = held.front()->use.texts;
    TextSet with_all = head;
    for (const Key* key : held) with_all &= key->use.texts;
    // "beef recipe" and "cook a lasagna" shut out other dishes, but a verb that only leads up to
    // the matter, as in "send a text", shuts out hardly anything.
    const Wording::Use& use = phrase.uses.front();
    const bool adds_a_verb =
        is_an_action(use) && use.text->words[use.first].term == held.back()->term;
    const double strictness = adds_a_verb ? 0.12 : 0.34;
    double sum = 0;
    for (const Key* key : held) {
        const TextSet& texts = key->use.texts;
        // The second half of a fixed name ("Red Sox") tells little more than the first.
        const double fixed =
            key == held.front() ? 0 : ratio((texts & head).count(), (texts | head).count());
        const double together = ratio(with_all.count(), texts.count());
        const double verbatim = std::min(1.0, ratio(phrase.contexts, key->use.contexts));
        sum += key->weight * (1 - 0.4 * fixed) *
               std::pow(together * std::pow(verbatim, 0.25), strictness);
    }
    return sum;
}

std::size_t words_in(const KeyPhrase& phrase) {
    return phrase.uses.front().last - phrase.uses.front().first + 1;
}

/// People name a topic with a short and whole noun phrase, and by its kind rather than by one of
/// its people or places.
double fitness_of(const KeyPhrase& phrase) {
    const double as_verb = phrase.keys.count() == 1 ? 0.5 : 0.85;
    return phrase.wholeness * std::lerp(as_verb, 1.0, phrase.as_noun) * (phrase.is_name ? 0.8 : 1) *
           std::pow(0.93, words_in(phrase) - 1);
}

/// A word that cannot label may be a piece of a phrase, unless it is a sender's name.
bool can_name(const KeyPhrase& phrase, const Wording& wording) {
    const auto& [text, first, last] = phrase.uses.front();
    const auto words = std::span(text->words).subspan(first, last - first + 1);
    const auto is_sender = [&](const Wording::Word& word) {
        return word.stands_alone && wording.word(word.term).empty();
    };
    return std::ranges::none_of(words, is_sender) &&
           (phrase.keys.count() > 1 || std::ranges::any_of(words, &Wording::Word::stands_alone));
}

Candidate candidate_of(const KeyPhrase& phrase, std::span<const Key> keys, double merit) {
    constexpr std::size_t enough_uses = 30;
    const std::vector<const Key*> held = keys_in(phrase.keys, keys);
    Candidate candidate{
        .phrase = {.text = commonest_spelling(evenly(phrase.uses, enough_uses)).text},
        .keys = phrase.keys,
        .texts = held.front()->use.texts,
        .words = words_in(phrase),
        // Two Chinese characters are one word, even where the dictionary lacks it.
        .is_one_word = held.size() == 1 ||
                       (held.size() == 2 && std::ranges::none_of(held, &Key::stands_alone)),
        .as_noun = phrase.as_noun,
        .merit = merit};
    for (const Key* key : held) candidate.phrase.terms.push_back(key->term);
    return candidate;
}

}  // namespace

std::vector<Candidate> find_candidates(const Topic& topic, const SparseRow& scores,
                                       std::span<const Wording::Text* const> texts,
                                       const Wording& wording) {
    constexpr std::size_t enough = 30;
    const std::vector<Index> best = highest(scores.values, KeySet().size());
    std::vector<Index> terms(best.size());
    std::ranges::transform(best, terms.begin(), [&](Index i) { return scores.columns[i]; });
    const auto [uses, phrases] = find_phrases(texts, terms);
    std::vector<Key> keys;
    for (std::size_t k = 0; k < terms.size(); ++k) {
        keys.push_back(
            {.term = terms[k], .stands_alone = !wording.word(terms[k]).empty(), .use = uses[k]});
        keys[k].weight = weight_of(keys[k], scores.values[best[k]], topic);
    }

    std::vector<float> merits;
    KeySet found_alone;
    for (const KeyPhrase& phrase : phrases) {
        if (phrase.keys.count() == 1) found_alone |= phrase.keys;
        merits.push_back(static_cast<float>(can_name(phrase, wording)
                                                ? weight_of(phrase, keys_in(phrase.keys, keys)) *
                                                      fitness_of(phrase)
                                                : 0));
    }
    std::vector<Candidate> candidates;
    for (const Index p : highest(merits, enough)) {
        if (merits[p] > 0) candidates.push_back(candidate_of(phrases[p], keys, merits[p]));
    }
    // A small topic has too few texts for phrases.
    for (std::size_t k = 0; k < keys.size(); ++k) {
        if (found_alone[k] || !keys[k].stands_alone) continue;
        candidates.push_back({.phrase = {.text = wording.word(terms[k]), .terms = {terms[k]}},
                              .keys = KeySet().set(k),
                              .texts = uses[k].texts,
                              .as_noun = 1,
                              .merit = keys[k].weight / 2});
    }
    std::ranges::stable_sort(candidates, std::greater{}, &Candidate::merit);
    candidates.resize(std::min(candidates.size(), enough));
    return candidates;
}

}  // namespace lexatlas
