#include "som/describe/wording.hpp"

#include <algorithm>
#include <map>

#include "compute/ops/arithmetic.hpp"
#include "core/parallel.hpp"
#include "som/describe/lists.hpp"
#include "tokenize/clean/opening.hpp"
#include "tokenize/clean/quotes.hpp"
#include "tokenize/tokenizer.hpp"
#include "tokenize/words/stop_words.hpp"

namespace lexatlas {
namespace {

using Use = Wording::Use;

/// Not a number, a single character, a host name, an identifier or a run of characters.
bool can_label(std::string_view term) {
    const auto letters = std::ranges::count_if(term, [](unsigned char c) { return c >= 'a'; });
    const auto characters = std::ranges::count_if(term, [](char c) { return (c & 0xC0) != 0x80; });
    if (term.ends_with("++") || term.ends_with('#')) return !term.starts_with(character_mark);
    const std::size_t dot = term.find('.');
    return !term.starts_with(character_mark) && characters >= 2 && letters >= 2 &&
           2 * letters >= std::ssize(term) && (dot == std::string_view::npos || dot == 1);
}

void mark_addresses(const StringList& gaps, std::span<Wording::Word> words) {
    constexpr std::size_t reach = 4;
    for (std::size_t at = 1; at < gaps.size(); ++at) {
        if (gaps[at] != "@") continue;
        words[at - 1].by_address = true;
        for (std::size_t w = at;
             w < std::min(at + reach, gaps.size()) && gaps[w].find('\n') == npos; ++w)
            words[w].by_address = true;
    }
}

/// What a text's own writer wrote, up to a limit: not a mail's header, but for a subject that is
/// new.
std::string opening_of(std::string_view text, std::size_t most_bytes) {
    const auto [subject, body] = split_message(text);
    std::string_view opening = first_bytes(body, most_bytes);
    if (opening.size() < body.size()) opening = opening.substr(0, opening.find_last_of(" \n"));
    if (subject.empty()) opening = from_first_sentence(opening);
    return std::string(subject.starts_with("Re:") ? "" : subject).append("\n").append(opening);
}

Wording::Text read_text(Index witness, std::string_view opening, Tokenizer& tokenizer,
                        const StringSet& terms) {
    Wording::Text text{.witness = witness};
    text.folded = tokenizer.words(opening, text.spellings);
    text.words.reserve(text.folded.size());
    for (std::size_t w = 0; w < text.folded.size(); ++w) {
        const std::string_view stem = tokenizer.stem(text.folded[w]);
        const std::string_view gap = text.spellings.gaps[w];
        const Index term = terms.find(stem);
        text.words.push_back({.stem = static_cast<std::uint32_t>(hash_of(stem)),
                              .term = term,
                              .stands_alone = term != no_index && can_label(stem),
                              .joined = w > 0 && (gap.empty() || gap == " " || gap == "-")});
    }
    mark_addresses(text.spellings.gaps, text.words);
    return text;
}

/// Adds the phrases of two or three words that hold a word.
void add_phrases_around(const Use& word, std::vector<std::pair<std::uint64_t, Use>>& phrases) {
    constexpr Index longest = 3;
    const Wording::Text& text = *word.text;
    const std::span words = text.words;
    const auto can_end = [&](Index w) {
        return words[w].stands_alone || is_particle(text.folded[w]);
    };
    // "flights to New" would tear "New York" apart.
    const auto tears = [&](Index first, Index last) {
        return last - first == 2 && !words[first + 1].stands_alone &&
               ((last + 1 < words.size() && words[last + 1].joined && can_end(last + 1)) ||
                (words[first].joined && words[first - 1].stands_alone));
    };
    for (Index first = word.first - std::min(word.first, longest - 1); first <= word.first;
         ++first) {
        if (!words[first].stands_alone && !is_negation(text.folded[first])) continue;
        for (Index last = first + 1;
             last < std::min<Index>(first + longest, words.size()) && words[last].joined; ++last) {
            const Use phrase{.text = &text, .first = first, .last = last};
            if (last >= word.first && can_end(last) && !tears(first, last))
                phrases.emplace_back(stems_of(phrase), phrase);
        }
    }
}

}  // namespace

Wording::Wording(const Vectorizer& vectorizer, const TextSample& sample,
                 std::span<const Index> documents)
    : uses_(vectorizer.terms().size()), words_(uses_.size()) {
    constexpr std::size_t enough_bytes = std::size_t{2} << 20;
    const std::size_t limit = std::max<std::size_t>(enough_bytes / (documents.size() + 1), 1000);
    std::size_t bytes = 0;
    for (const Index d : documents) bytes += std::min(sample.text_of(d).size(), limit);
    const Thinning thinning = Thinning::below(2 * enough_bytes, bytes);

    const StringSet& terms = vectorizer.index();
    texts_.resize(thinning.count(documents.size()));
    parallel_tasks(thread_count(), [&](std::size_t task) {
        Tokenizer tokenizer(vectorizer.term_options());
        for (Index i = task; i < texts_.size(); i += thread_count()) {
            const Index witness = thinning.document(i);
            texts_[i] = read_text(witness, opening_of(sample.text_of(documents[witness]), limit),
                                  tokenizer, terms);
        }
    });
    for (const Text& text : texts_) {
        for (Index w = 0; w < text.words.size(); ++w) {
            if (text.words[w].stands_alone)
                uses_[text.words[w].term].push_back({.text = &text, .first = w, .last = w});
        }
    }
    parallel_for(uses_.size(), [&](std::size_t term) {
        constexpr std::size_t enough_uses = 40;
        const auto by_address = std::ranges::count_if(
            uses_[term], [](const Use& use) { return use.text->words[use.first].by_address; });
        if (4 * by_address > std::ssize(uses_[term])) uses_[term].clear();
        const std::vector<Use> some = evenly(uses_[term], enough_uses);
        const std::string_view folded = vectorizer.terms()[term];
        if (!some.empty()) {
            words_[term] = commonest_spelling(some).text;
        } else if (vectorizer.term_options().min_ngram > 1 && can_label(folded)) {
            words_[term] = folded;
        }
    });
}

Phrase Wording::phrase(Index term, const Filter& passes) const {
    constexpr std::size_t enough_uses = 300;
    // One use a text, so that no single text decides.
    std::vector<Use> uses;
    for (const Use& use : uses_[term]) {
        if ((uses.empty() || uses.back().text != use.text) && passes(use.text->witness))
            uses.push_back(use);
        if (uses.size() == enough_uses) break;
    }
    if (uses.size() < fewest_texts) return {.text = words_[term], .terms = {term}};

    std::vector<std::pair<std::uint64_t, Use>> phrases;
    for (const Use& use : uses) add_phrases_around(use, phrases);
    // A phrase must cover two in five of the uses, and a longer one wins if it covers nearly as
    // many.
    const std::size_t fewest = std::max(fewest_texts, divide_up(2 * uses.size(), 5));
    double best_merit = 0;
    for (std::vector<Use>& found : groups_of(std::move(phrases), fewest)) {
        const double merit = static_cast<double>(found.size()) *
                             (found.front().last - found.front().first > 1 ? 1.25 : 1);
        if (merit <= best_merit) continue;
        best_merit = merit;
        uses = std::move(found);
    }
    return commonest_spelling(uses);
}

std::uint64_t stems_of(const Use& use) {
    std::uint64_t hash = 0;
    for (Index w = use.first; w <= use.last; ++w)
        hash = (hash + use.text->words[w].stem) * 0x9e3779b97f4a7c15;
    return hash;
}

/// Capitals also start sentences and fill headlines, so they stay only where they are the rule.
Phrase commonest_spelling(std::span<const Use> uses) {
    struct Tally {
        const Use* first = nullptr;
        double count = 0;
    };
    std::map<std::string, Tally> spellings;
    for (const Use& use : uses) {
        std::string spelling(use.text->spellings.words[use.first]);
        for (Index w = use.first + 1; w <= use.last; ++w)
            spelling.append(use.text->spellings.gaps[w]).append(use.text->spellings.words[w]);
        ++spellings.try_emplace(std::move(spelling), Tally{.first = &use}).first->second.count;
    }
    const auto form_of = [](const std::string& spelling) {
        return is_ascii(spelling) ? ascii_lower(spelling) : fold(spelling);
    };
    std::map<std::string, double> forms;
    for (const auto& [spelling, tally] : spellings) forms[form_of(spelling)] += tally.count;
    const std::string& form =
        std::ranges::max_element(forms, {}, [](const auto& each) { return each.second; })->first;
    const auto merit = [&](const auto& spelled) {
        const auto& [spelling, tally] = spelled;
        if (spelling == form) return 2 * tally.count;
        const bool shouts =
            spelling.size() > 4 &&
            std::ranges::none_of(spelling, [](unsigned char c) { return c >= 'a'; });
        return form_of(spelling) == form ? tally.count * (shouts ? 0.25 : 1) : 0;
    };
    const auto& [spelling, tally] = *std::ranges::max_element(spellings, {}, merit);
    Phrase phrase{.text = spelling};
    for (Index w = tally.first->first; w <= tally.first->last; ++w) {
        if (const Wording::Word& word = tally.first->text->words[w]; word.stands_alone)
            phrase.terms.push_back(word.term);
    }
    return phrase;
}

}  // namespace lexatlas
