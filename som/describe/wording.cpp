#include "som/describe/wording.hpp"

#include <algorithm>
#include <map>

#include "compute/ops/arithmetic.hpp"
#include "core/parallel.hpp"
#include "tokenize/clean/quotes.hpp"
#include "tokenize/tokenizer.hpp"
#include "tokenize/words/stop_words.hpp"

namespace lexatlas {
namespace {

constexpr Index longest_phrase = 3;

/// Not a number, a single character, a host name, an identifier or a run of characters.
bool can_label(std::string_view term) {
    const auto letters = std::ranges::count_if(term, [](unsigned char c) { return c >= 'a'; });
    const auto characters = std::ranges::count_if(term, [](char c) { return (c & 0xC0) != 0x80; });
    const std::size_t dot = term.find('.');
    return !term.starts_with(character_mark) && characters >= 2 && letters >= 2 &&
           2 * letters >= std::ssize(term) && (dot == std::string_view::npos || dot == 1);
}

/// Per word: whether it is in a mail address, or so soon after one that it may be its owner's name.
std::vector<bool> near_addresses(const StringList& gaps) {
    constexpr std::size_t reach = 4;
    std::vector<bool> near(gaps.size());
    for (std::size_t at = 1; at < gaps.size(); ++at) {
        if (gaps[at] != "@") continue;
        near[at - 1] = true;
        for (std::size_t w = at;
             w < std::min(at + reach, gaps.size()) && gaps[w].find('\n') == std::string_view::npos;
             ++w)
            near[w] = true;
    }
    return near;
}

/// What a text's own writer wrote, up to a limit: not a mail's header, but for a subject that is
/// new.
std::string opening_of(std::string_view text, std::size_t most_bytes) {
    const auto [subject, body] = split_message(text);
    std::string_view opening = first_bytes(body, most_bytes);
    if (opening.size() < body.size()) opening = opening.substr(0, opening.find_last_of(" \n"));
    return std::string(subject.starts_with("Re:") ? "" : subject).append("\n").append(opening);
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

    texts_.resize(thinning.count(documents.size()));
    parallel_tasks(thread_count(), [&](std::size_t task) {
        Tokenizer tokenizer(vectorizer.term_options());
        for (Index i = task; i < texts_.size(); i += thread_count()) {
            Text& text = texts_[i];
            text.document = documents[thinning.document(i)];
            text.words =
                tokenizer.words(opening_of(sample.text_of(text.document), limit), text.spellings);
            for (std::size_t w = 0; w < text.words.size(); ++w) {
                const std::string_view stem = tokenizer.stem(text.words[w]);
                text.terms.push_back(can_label(stem) ? vectorizer.find(stem) : no_index);
            }
            text.near_address = near_addresses(text.spellings.gaps);
        }
    });
    for (const Text& text : texts_) {
        for (Index w = 0; w < text.terms.size(); ++w) {
            if (text.terms[w] != no_index)
                uses_[text.terms[w]].push_back({.text = &text, .first = w, .last = w});
        }
    }
    parallel_for(uses_.size(), [&](std::size_t term) {
        constexpr std::size_t enough_uses = 40;
        const auto by_address = std::ranges::count_if(
            uses_[term], [](const Use& use) { return use.text->near_address[use.first]; });
        if (4 * by_address > std::ssize(uses_[term])) uses_[term].clear();
        std::vector<Use> some;
        for (std::size_t i = 0; i < uses_[term].size(); i += 1 + uses_[term].size() / enough_uses)
            some.push_back(uses_[term][i]);
        const std::string_view folded = vectorizer.terms()[term];
        if (!some.empty()) {
            words_[term] = commonest_spelling(some).text;
        } else if (vectorizer.term_options().min_ngram > 1 && can_label(folded)) {
            words_[term] = folded;
        }
    });
}

std::vector<Wording::Use> Wording::phrases_around(const Use& word) {
    const Text& text = *word.text;
    const auto joined = [&](Index w) {
        const std::string_view gap = text.spellings.gaps[w];
        return gap.empty() || gap == " " || gap == "-";
    };
    const auto can_end = [&](Index w) {
        return text.terms[w] != no_index || is_particle(text.words[w]);
    };
    // "flights to New" would tear "New York" apart.
    const auto tears = [&](Index first, Index last) {
        return last - first == 2 && text.terms[first + 1] == no_index &&
               ((last + 1 < text.terms.size() && joined(last + 1) && can_end(last + 1)) ||
                (first > 0 && joined(first) && text.terms[first - 1] != no_index));
    };
    std::vector<Use> phrases;
    for (Index first = word.first - std::min(word.first, longest_phrase - 1); first <= word.first;
         ++first) {
        if (text.terms[first] == no_index && !is_negation(text.words[first])) continue;
        for (Index last = first + 1;
             last < std::min<Index>(first + longest_phrase, text.terms.size()) && joined(last);
             ++last) {
            if (last >= word.first && can_end(last) && !tears(first, last))
                phrases.push_back({.text = &text, .first = first, .last = last});
        }
    }
    return phrases;
}

/// Capitals also start sentences and fill headlines, so they stay only where they are the rule.
Phrase Wording::commonest_spelling(std::span<const Use> uses) {
    std::map<std::string, std::map<std::string, std::vector<Use>>> forms;
    std::map<std::string, std::vector<Use>> by_form;
    for (const Use& use : uses) {
        std::string spelling(use.text->spellings.words[use.first]);
        for (Index w = use.first + 1; w <= use.last; ++w)
            spelling.append(use.text->spellings.gaps[w]).append(use.text->spellings.words[w]);
        const std::string form = is_ascii(spelling) ? ascii_lower(spelling) : fold(spelling);
        by_form[form].push_back(use);
        forms[form][spelling].push_back(use);
    }
    const auto& [form, all] = *std::ranges::max_element(
        by_form, {}, [](const auto& group) { return group.second.size(); });
    const auto merit = [&folded = form](const auto& spelled) {
        const auto& [spelling, found] = spelled;
        const bool shouts =
            spelling.size() > 4 &&
            std::ranges::none_of(spelling, [](unsigned char c) { return c >= 'a'; });
        return static_cast<double>(found.size()) * (spelling == folded ? 2 : 1) *
               (shouts ? 0.25 : 1);
    };
    const Use& use = all.front();
    return {.text = std::ranges::max_element(forms[form], {}, merit)->first,
            .terms = {&use.text->terms[use.first], &use.text->terms[use.last] + 1}};
}

Phrase Wording::phrase(Index term, const Filter& passes) const {
    constexpr std::size_t enough_uses = 300;
    constexpr std::size_t fewest_uses = 3;
    // One use a text, so that no single text decides.
    std::vector<Use> uses;
    for (const Use& use : uses_[term]) {
        if ((uses.empty() || uses.back().text != use.text) && passes(use.text->document))
            uses.push_back(use);
        if (uses.size() == enough_uses) break;
    }
    if (uses.size() < fewest_uses) return {.text = words_[term], .terms = {term}};

    std::map<std::string, std::vector<Use>> phrases;
    for (const Use& use : uses) {
        for (const Use& phrase : phrases_around(use)) {
            std::string key;
            for (Index w = phrase.first; w <= phrase.last; ++w) {
                const Index part = phrase.text->terms[w];
                (key += part == no_index ? phrase.text->words[w] : words_[part]) += ' ';
            }
            phrases[key].push_back(phrase);
        }
    }
    // A phrase must cover two in five of the uses, and a longer one wins if it covers nearly as
    // many.
    const std::vector<Use>* best = &uses;
    for (double best_merit = 0; const auto& [key, found] : phrases) {
        const double merit = static_cast<double>(found.size()) *
                             (found.front().last - found.front().first > 1 ? 1.25 : 1);
        if (found.size() < fewest_uses || 5 * found.size() < 2 * uses.size() || merit <= best_merit)
            continue;
        best_merit = merit;
        best = &found;
    }
    return commonest_spelling(*best);
}

}  // namespace lexatlas
