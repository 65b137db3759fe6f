#include "tokenize/tokenizer.hpp"

#include <libstemmer.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/error.hpp"
#include "tokenize/clean/boilerplate.hpp"
#include "tokenize/clean/markup.hpp"
#include "tokenize/clean/quotes.hpp"

namespace lexatlas {
namespace {

void drop(const std::vector<bool>& dropped, StringList& list) {
    if (std::ranges::find(dropped, true) == dropped.end()) return;
    const StringList all = std::exchange(list, {});
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (!dropped[i]) list.push_back(all[i]);
    }
}

}  // namespace

bool has_stemmer(const std::string& language) {
    sb_stemmer* stemmer = sb_stemmer_new(language.c_str(), "UTF_8");
    const bool found = stemmer != nullptr;
    sb_stemmer_delete(stemmer);
    return found;
}

bool is_number(std::string_view word) {
    return std::ranges::all_of(word, [](unsigned char c) { return c < 'a'; });
}

bool is_unspaced(std::string_view word) {
    if (is_ascii(word)) return false;
    const UChar32 first = icu::UnicodeString::fromUTF8(word).char32At(0);
    if (u_hasBinaryProperty(first, UCHAR_EXTENDED_PICTOGRAPHIC) != 0) return false;
    const int kind = u_getIntPropertyValue(first, UCHAR_LINE_BREAK);
    return kind == U_LB_IDEOGRAPHIC || kind == U_LB_COMPLEX_CONTEXT ||
           kind == U_LB_CONDITIONAL_JAPANESE_STARTER;
}

Tokenizer::Tokenizer(TermOptions options, StemListener listener)
    : options_(std::move(options)),
      listener_(std::move(listener)),
      segmenter_(options_.rules),
      stemmer_(
          options_.stemmer.empty() ? nullptr : sb_stemmer_new(options_.stemmer.c_str(), "UTF_8"),
          sb_stemmer_delete) {
    if (options_.stemmer.empty() || stemmer_) return;
    throw UsageError("--stem: there is no stemmer for \"" + printable(options_.stemmer) +
                     "\"; check --language");
}

std::string_view Tokenizer::plain(std::string_view text) {
    if (options_.strip_quotes) text = unquoted_ = strip_quotes(text);
    return strip_markup(text, scratch_);
}

const StringList& Tokenizer::words(std::string_view text) {
    words_.clear();
    segmenter_.append_words(plain(text), words_);
    if (options_.boilerplate) drop(options_.boilerplate->covered(words_), words_);
    return words_;
}

const StringList& Tokenizer::words(std::string_view text, Spellings& spellings) {
    words_.clear();
    spellings = {};
    segmenter_.append_spelled(plain(text), words_, spellings);
    if (options_.boilerplate) {
        const std::vector<bool> covered = options_.boilerplate->covered(words_);
        for (StringList* list : {&words_, &spellings.words, &spellings.gaps}) drop(covered, *list);
    }
    return words_;
}

std::string_view Tokenizer::stem(std::string_view word) {
    constexpr std::size_t remembered = 1 << 16;
    if (!stemmer_) return word;
    if (stemmed_.size() == remembered) {
        stemmed_ = {};
        their_stems_.clear();
    }
    const Index number = stemmed_.insert(word);
    if (number < their_stems_.size()) return their_stems_[number];
    pair_.assign(word) += ' ';
    their_stems_.push_back(find_stem(word));
    if (listener_) listener_(pair_ += their_stems_[number]);
    return their_stems_[number];
}

/// `pair_` holds the word and a space.
std::string_view Tokenizer::find_stem(std::string_view word) {
    if (const StringList* pairs = options_.stems.get()) {
        const auto numbers = std::views::iota(Index{0}, static_cast<Index>(pairs->size()));
        const auto found = std::ranges::lower_bound(numbers, std::string_view(pair_), {},
                                                    [&](Index i) { return (*pairs)[i]; });
        if (found != numbers.end() && (*pairs)[*found].starts_with(pair_))
            return (*pairs)[*found].substr(pair_.size());
    }
    const sb_symbol* stem = sb_stemmer_stem(
        stemmer_.get(), reinterpret_cast<const sb_symbol*>(std::to_address(word.begin())),
        static_cast<int>(word.size()));
    if (!stem) throw std::bad_alloc();
    const std::size_t length = sb_stemmer_length(stemmer_.get());
    return length > 0 ? std::string_view(reinterpret_cast<const char*>(stem), length) : word;
}

const StringList& Tokenizer::terms(std::string_view text, Origins* origins) {
    const StringList& of_words = word_terms(text, origins);
    if (options_.max_characters == 0) return of_words;
    for (std::size_t first = 0, last = 0; first < words_.size(); first = last) {
        last = stretch_end(first);
        add_character_ngrams(first, last, origins);
    }
    return terms_;
}

const StringList& Tokenizer::word_terms(std::string_view text, Origins* origins) {
    words(text);
    const bool reduces = stemmer_ || options_.strip_numbers;
    stems_.clear();
    for (std::size_t i = 0; reduces && i < words_.size(); ++i) {
        if (!options_.strip_numbers || !is_number(words_[i])) stems_.push_back(stem(words_[i]));
    }
    const StringList& units = reduces ? stems_ : words_;
    if (options_.max_ngram == 1 && options_.max_characters == 0 && !origins) return units;
    terms_.clear();
    add_word_ngrams(units, origins);
    return terms_;
}

void Tokenizer::add_word_ngrams(const StringList& words, Origins* origins) {
    for (std::size_t first = 0; first < words.size(); ++first) {
        scratch_.clear();
        const std::size_t longest = std::min(options_.max_ngram, words.size() - first);
        for (std::size_t length = 1; length <= longest; ++length) {
            if (length > 1) scratch_ += ' ';
            scratch_ += words[first + length - 1];
            if (length < options_.min_ngram) continue;
            terms_.push_back(scratch_);
            if (origins) origins->emplace_back(first, first + length - 1);
        }
    }
}

/// A run stays within a word, except where the script has no spaces: there a dictionary's guess
/// at the words should not limit it.
std::size_t Tokenizer::stretch_end(std::size_t first) const {
    std::size_t last = first + 1;
    while (last < words_.size() && is_unspaced(words_[first]) && is_unspaced(words_[last])) ++last;
    return last;
}

std::string_view Tokenizer::stretch(std::size_t first, std::size_t last) const {
    const std::size_t offset = words_.ends[first] - words_[first].size();
    return std::string_view(words_.bytes).substr(offset, words_.ends[last - 1] - offset);
}

const StringList& Tokenizer::runs_in(std::size_t first, std::size_t last) {
    terms_.clear();
    add_character_ngrams(first, last, nullptr);
    return terms_;
}

void Tokenizer::add_character_ngrams(std::size_t first_word, std::size_t last_word,
                                     Origins* origins) {
    const std::string_view edged = scratch_.assign(1, '_').append(stretch(first_word, last_word)) +=
        '_';
    const std::size_t bytes = edged.size() - 2;
    const std::size_t offset = words_.ends[last_word - 1] - bytes;
    const auto word_at = [&](std::size_t place) -> Index {
        return std::ranges::upper_bound(words_.ends,
                                        offset + std::clamp<std::size_t>(place, 1, bytes) - 1) -
               words_.ends.begin();
    };
    starts_.clear();
    for (std::size_t at = 0; at < edged.size(); ++at) {
        if ((edged[at] & 0xC0) != 0x80) starts_.push_back(at);
    }
    starts_.push_back(edged.size());
    for (std::size_t length = options_.min_characters; length <= options_.max_characters;
         ++length) {
        for (std::size_t first = 0; first + length < starts_.size(); ++first) {
            const std::string_view run =
                edged.substr(starts_[first], starts_[first + length] - starts_[first]);
            if (run == "_") continue;
            terms_.bytes += character_mark;
            terms_.push_back(run);
            if (origins)
                origins->emplace_back(word_at(starts_[first]),
                                      word_at(starts_[first + length] - 1));
        }
    }
}

}  // namespace lexatlas
