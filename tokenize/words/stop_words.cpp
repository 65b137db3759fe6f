#include "tokenize/words/stop_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "tokenize/words/segmenter.hpp"

namespace lexatlas {
namespace {

/// Of a list's words that are not claimed, commonest first.
std::vector<double> frequencies_of(const StopList& list, const StringSet& claimed,
                                   const std::function<double(std::string_view)>& frequency) {
    std::vector<double> frequencies;
    for (const std::string_view word : split(list.words, ' ')) {
        // Single letters are initials and variables in any language.
        if (word.size() > 1 && claimed.find(word) == no_index)
            frequencies.push_back(frequency(word));
    }
    std::ranges::sort(frequencies, std::greater{});
    return frequencies;
}

}  // namespace

StringList folded_words(std::string_view text) {
    StringList words;
    Segmenter().append_words(text, words);
    return words;
}

bool is_negation(std::string_view word) {
    constexpr std::array negations{"no",   "not",   "never", "cannot", "without", "nicht",
                                   "kein", "keine", "pas",   "sans",   "non",     "sin",
                                   "não",  "niet",  "geen",  "inte",   "не",      "不"};
    return word.ends_with("n't") || std::ranges::count(negations, word) > 0;
}

bool is_particle(std::string_view word) {
    constexpr std::array particles{"up", "down", "out", "off"};
    return std::ranges::count(particles, word) > 0;
}

StringList stop_words_of(std::string_view language) {
    std::string known;
    for (const StopList& list : stop_lists()) {
        if (list.code == language) {
            // The lists are written in folded form.
            StringList words;
            for (const std::string_view word : split(list.words, ' ')) words.push_back(word);
            return words;
        }
        known += fmt::format("{}{}", known.empty() ? "" : ", ", list.code);
    }
    throw UsageError(fmt::format("--language: \"{}\" is not one of {}", language, known));
}

// Languages are taken in order of evidence, and a word speaks only for the first that claims it.
// The evidence is the frequency of a list's eighth commonest word, so that the few words which are
// also content in another language ("die", "war", "son") count for nothing. Long documents
// hold more such words by chance, and more true stop words too, so there a rarer word is asked.
std::vector<std::string> languages_present(
    const std::function<double(std::string_view)>& frequency) {
    constexpr double least_share_of_first = 0.04;
    std::vector<std::string> present;
    StringSet claimed;
    std::size_t witnesses = 8;
    for (double needed = 0;;) {
        const StopList* best = nullptr;
        double best_evidence = needed;
        for (const StopList& list : stop_lists()) {
            const std::vector<double> frequencies = frequencies_of(list, claimed, frequency);
            if (frequencies.empty()) continue;
            const double evidence = frequencies[std::min(witnesses - 1, frequencies.size() / 2)];
            if (evidence <= best_evidence) continue;
            best = &list;
            best_evidence = evidence;
        }
        if (!best) break;
        if (present.empty()) {
            needed = least_share_of_first * best_evidence;
            const std::size_t usual =
                std::ranges::count_if(frequencies_of(*best, claimed, frequency),
                                      [](double share) { return share > 0.5; });
            witnesses = std::max(witnesses, usual / 4);
        }
        present.emplace_back(best->code);
        for (const std::string_view word : split(best->words, ' ')) claimed.insert(word);
    }
    // Too little text to tell.
    if (present.empty()) present.emplace_back("en");
    return present;
}

}  // namespace lexatlas
