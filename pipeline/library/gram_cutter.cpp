#include "pipeline/library/gram_cutter.hpp"

#include <algorithm>
#include <utility>

#include "tokenize/subwords/characters.hpp"

namespace lexatlas {
namespace {

/// Of the character that ends at `at`.
std::size_t start_before(std::string_view text, std::size_t at) {
    for (--at; at > 0 && subwords::continues_character(text[at]);) --at;
    return at;
}

}  // namespace

GramCutter::GramCutter(const GramSettings& settings) : settings_(settings) {
    for (const std::string& word : settings.stop_words) stop_words_.insert(word);
}

const StringList& GramCutter::terms(std::string_view text) {
    units_.clear();
    terms_.clear();
    switch (settings_.unit) {
        case GramSettings::Unit::token: cut_tokens(text); break;
        case GramSettings::Unit::character: cut_characters(text); break;
        case GramSettings::Unit::character_in_word: cut_words(text); break;
    }
    return terms_;
}

inline std::uint8_t GramCutter::next_kind(std::string_view text, std::size_t& at) const {
    std::size_t character = static_cast<std::uint8_t>(text[at]);
    if (character < 0x80) [[likely]] {
        ++at;
    } else {
        // A copy goes to the call, so that `at` can stay in a register.
        std::size_t next = at;
        character = subwords::next_character(text, next);
        at = next;
    }
    return character < settings_.kinds.size() ? settings_.kinds[character] : 0;
}

std::size_t GramCutter::run_end(std::string_view text, std::size_t at, bool blank) const {
    for (std::size_t next = at; at < text.size(); at = next) {
        if (((next_kind(text, next) & GramSettings::blank) != 0) != blank) break;
    }
    return at;
}

inline bool GramCutter::is_edge(std::string_view text, std::size_t at) const {
    const auto in_word = [&](std::size_t place) {
        return place < text.size() && (next_kind(text, place) & GramSettings::word) != 0;
    };
    return (at > 0 && in_word(start_before(text, at))) != in_word(at);
}

/// As a regular expression is matched: the leftmost start, and from there the longest token.
[[gnu::flatten]] void GramCutter::find_tokens(std::string_view text, StringList& tokens) const {
    const auto [shortest, longest] = settings_.lengths;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t start = at;
        if ((next_kind(text, at) & GramSettings::opens) == 0) continue;
        if (settings_.starts_at_edge && !is_edge(text, start)) continue;
        std::size_t end = at;
        std::size_t length = 1;
        for (std::size_t next = end; end < text.size() && length < longest; end = next, ++length) {
            if ((next_kind(text, next) & GramSettings::continues) == 0) break;
        }
        for (; settings_.ends_at_edge && end >= at && !is_edge(text, end); --length)
            end = start_before(text, end);
        if (end < at || length < shortest) continue;
        at = end;
        const std::string_view token = text.substr(start, end - start);
        if (stop_words_.size() == 0 || stop_words_.find(token) == no_index) tokens.push_back(token);
    }
}

void GramCutter::cut_tokens(std::string_view text) {
    const auto [least, most] = settings_.ngrams;
    find_tokens(text, terms_);
    if (most == 1) return;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
        units_.bytes += terms_[i];
        units_.push_back(" ");
    }
    if (least > 1) terms_.clear();
    for (std::size_t n = std::max<std::size_t>(least, 2); n <= std::min(most, units_.size()); ++n)
        add_grams(n, 1);
}

void GramCutter::cut_characters(std::string_view text) {
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t start = at;
        const bool blank = (next_kind(text, at) & GramSettings::blank) != 0;
        const std::size_t end = blank ? run_end(text, at, true) : at;
        units_.push_back(end > at ? " " : text.substr(start, at - start));
        at = end;
    }
    const auto [least, most] = settings_.ngrams;
    for (std::size_t n = least; n <= std::min(most, units_.size()); ++n) add_grams(n);
}

void GramCutter::cut_words(std::string_view text) {
    const auto [least, most] = settings_.ngrams;
    for (std::size_t at = 0; (at = run_end(text, at, true)) < text.size();) {
        const std::size_t start = std::exchange(at, run_end(text, at, false));
        units_.clear();
        add_characters(" ");
        add_characters(text.substr(start, at - start));
        add_characters(" ");
        // A word that is too short for any n-gram is a term as it stands.
        for (std::size_t n = std::min(least, units_.size()); n <= std::min(most, units_.size());
             ++n)
            add_grams(n);
    }
}

void GramCutter::add_characters(std::string_view text) {
    for (std::size_t at = 0; at < text.size();) {
        subwords::next_character(text, at);
        units_.ends.push_back(units_.bytes.size() + at);
    }
    units_.bytes += text;
}

void GramCutter::add_grams(std::size_t n, std::size_t gap) {
    for (std::size_t first = 0; first + n <= units_.size(); ++first) {
        const std::size_t start = first == 0 ? 0 : units_.ends[first - 1];
        terms_.push_back({units_.bytes.data() + start, units_.ends[first + n - 1] - start - gap});
    }
}

}  // namespace lexatlas
