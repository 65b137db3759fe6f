#include "features/tfidf/survey.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "compute/ops/arithmetic.hpp"
#include "core/parallel.hpp"
#include "core/statistics.hpp"
#include "features/copies.hpp"
#include "features/tfidf/vocabulary.hpp"
#include "tokenize/clean/boilerplate.hpp"
#include "tokenize/tokenizer.hpp"
#include "tokenize/words/languages.hpp"
#include "tokenize/words/stop_words.hpp"

namespace lexatlas {
namespace {

/// Footers are at the end, so a long text gives both its ends.
std::string ends_of(std::string_view text) {
    constexpr std::size_t head = 1000;
    constexpr std::size_t tail = 4000;
    if (text.size() <= head + tail) return std::string(text);
    return fmt::format("{}\n{}", first_bytes(text, head),
                       text.substr(first_bytes(text, text.size() - tail).size()));
}

/// The words of a few thousand distinct texts, drawn evenly.
std::vector<StringList> sample_words(std::span<const std::string_view> texts,
                                     const TermOptions& options) {
    constexpr std::size_t most_texts = 3000;
    const Thinning thinning = Thinning::below(most_texts + 1, texts.size());
    std::vector<StringList> documents(thinning.count(texts.size()));
    parallel_ranges(documents.size(), [&](std::size_t first, std::size_t last) {
        Tokenizer tokenizer({.strip_quotes = options.strip_quotes, .rules = options.rules});
        for (Index i = first; i < last; ++i)
            documents[i] = tokenizer.words(ends_of(texts[thinning.document(i)]));
    });
    Copies copies;
    std::erase_if(documents, [&](const StringList& words) {
        return !copies.add(std::array{hash_of(words.bytes)}).front();
    });
    return documents;
}

/// Runs of characters join a word's forms and misspellings, which short texts need most; they make
/// long ones three times as slow. Where a character is a syllable or more, short runs are the
/// words.
void choose_character_runs(std::span<const StringList> documents,
                           std::span<const std::string_view> texts, TermOptions& terms) {
    constexpr std::size_t short_text_words = 80;
    constexpr std::size_t affordable_bytes = surveyed_bytes / 2;
    std::vector<std::size_t> lengths;
    std::size_t bytes = 0;
    std::size_t characters = 0;
    for (const StringList& words : documents) {
        lengths.push_back(words.size());
        bytes += words.bytes.size();
        characters += std::ranges::count_if(words.bytes, [](char c) { return (c & 0xC0) != 0x80; });
    }
    const std::size_t words = std::accumulate(lengths.begin(), lengths.end(), std::size_t{0});
    std::size_t all_bytes = 0;
    for (const std::string_view text : texts) all_bytes += text.size();
    if (ratio(bytes, characters) > 2 && ratio(characters, words) < 3.5) {
        terms.min_characters = 1;
        terms.max_characters = 2;
    } else if (median(lengths) <= short_text_words || all_bytes <= affordable_bytes) {
        terms.min_characters = terms.max_characters = 4;
    }
}

void tell_of(std::span<const Passage> passages, bool quote, Journal& journal) {
    constexpr std::size_t most_listed = 12;
    journal.note(fmt::format("ignoring {} that many documents repeat; --keep-footers keeps them",
                             counted(passages.size(), "footer or header", "footers or headers")));
    for (const Passage& passage :
         passages.first(quote ? std::min(passages.size(), most_listed) : 0))
        journal.note(
            fmt::format("  in {:.1f}%: {}", 100 * passage.share, printable(passage.words, 80)));
}

void tell_of_stop_lists(std::vector<std::string> languages, Journal& journal) {
    const std::string main = languages.front();
    std::erase_if(languages, std::not_fn(has_stop_list));
    if (!languages.empty()) journal.note(fmt::format("stop words: {}", fmt::join(languages, ", ")));
    if (has_stop_list(main)) return;
    journal.note(fmt::format(
        "no stop words for the texts' language, {}; give a list with --stop-words auto,FILE",
        main));
}

}  // namespace

FeatureOptions settle_languages(FeatureOptions options, Purpose purpose,
                                const std::function<std::vector<std::string_view>()>& preview,
                                Journal& journal) {
    const bool stops = uses_stop_lists(options, purpose);
    for (const std::string& language : options.languages) {
        // It is refused unless it has a list or a stemmer.
        if (stops && !has_stemmer(language)) stop_words_of(language);
    }
    const bool finds = options.languages.empty() &&
                       (stops || purpose == Purpose::map || purpose == Purpose::classify_best ||
                        options.stem.value_or(false));
    if (finds) options.languages = languages_present(preview());
    if (options.languages.empty()) return options;
    const std::string& main = options.languages.front();
    if (stops && (finds || !has_stop_list(main))) tell_of_stop_lists(options.languages, journal);
    WordRules& rules = options.terms.rules;
    if (rules.edition > 1 && (main == "tr" || main == "az")) rules.turkish = true;
    return options;
}

TermOptions settle_terms(const FeatureOptions& options, Purpose purpose,
                         std::span<const std::string_view> texts, Journal& journal) {
    TermOptions terms = options.terms;
    const std::vector<StringList> documents = sample_words(texts, terms);
    if (options.stem.value_or(purpose == Purpose::map)) {
        const std::string& language = options.languages.front();
        if (options.stem || has_stemmer(language)) terms.stemmer = language;
    }
    if (purpose == Purpose::classify_best && !options.words_given) terms.max_ngram = 2;
    if (purpose == Purpose::classify_best && !options.characters_given)
        choose_character_runs(documents, texts, terms);
    if (purpose != Purpose::map) return terms;

    terms.strip_numbers = uses_stop_lists(options, purpose);
    if (options.keep_footers) return terms;
    FoundBoilerplate found = find_boilerplate(documents);
    if (found.passages.empty()) return terms;
    tell_of(found.passages, options.may_quote, journal);
    terms.boilerplate = std::make_shared<Boilerplate>(std::move(found.shingles));
    return terms;
}

}  // namespace lexatlas
