#include "tokenize/subwords/word_cutter.hpp"

#include "tokenize/subwords/parts.hpp"

namespace lexatlas::subwords {

WordCutter::WordCutter(const Json* part) {
    if (part) add_step(*part);
    for (UChar32 character = 0; character < 0x80; ++character) {
        byte_kinds_[character] = kind_of(character);
    }
}

void WordCutter::add_step(const Json& part) {
    const std::string& type = part["type"].text();
    if (!mark_.empty()) throw UnsupportedPart("pre-tokenizer", "Metaspace, then " + type);
    if (type == "Sequence") {
        for (const Json& step : part["pretokenizers"].items()) add_step(step);
    } else if (type == "WhitespaceSplit") {
        cuts_at_spaces_ = true;
    } else if (type == "BertPreTokenizer") {
        cuts_at_spaces_ = cuts_at_punctuation_ = true;
    } else if (type == "Metaspace") {
        const Json* scheme = member_of(part, "prepend_scheme");
        if (scheme && scheme->text() != "always" && scheme->text() != "never") {
            throw UnsupportedPart("prepend_scheme", scheme->text());
        }
        mark_ = part["replacement"].text();
        if (mark_.empty()) throw Error("an empty mark for spaces");
        marks_start_ =
            scheme ? scheme->text() == "always" : flag_of(part, "add_prefix_space", true);
        cuts_at_marks_ = flag_of(part, "split", true);
    } else {
        throw UnsupportedPart("pre-tokenizer", type);
    }
}

WordCutter::Kind WordCutter::kind_of(UChar32 character) const {
    if (cuts_at_spaces_ && is_white_space(character)) return Kind::space;
    // ASCII's symbols, such as $ and +, count as punctuation.
    const std::uint32_t categories = U_GC_P_MASK | (character < 0x80 ? U_GC_S_MASK : 0);
    return cuts_at_punctuation_ && in_bert_category(character, categories) ? Kind::punctuation
                                                                           : Kind::letter;
}

std::string_view WordCutter::next_word(std::string_view& text) const {
    const auto byte_kind = [&](std::size_t at) {
        return byte_kinds_[static_cast<std::uint8_t>(text[at])];
    };
    std::size_t start = 0;
    std::size_t end = 0;
    while (true) {
        while (end < text.size() && byte_kind(end) == Kind::letter) ++end;
        if (end == text.size()) break;
        Kind kind = byte_kind(end);
        std::size_t next = end + 1;
        if (kind == Kind::unknown) kind = kind_of(next_character(text, --next));
        if (kind != Kind::letter && end > start) {
            // One space after a word is the rule, and skipping it here saves a branch there.
            const std::string_view word = text.substr(start, end - start);
            text.remove_prefix(kind == Kind::space ? next : end);
            return word;
        }
        end = next;
        if (kind == Kind::punctuation) break;
        if (kind == Kind::space) start = end;
    }
    const std::string_view word = text.substr(start, end - start);
    text.remove_prefix(end);
    return word;
}

void WordCutter::mark_spaces(std::string_view word, std::string& marked) const {
    marked.clear();
    if (marks_start_ && !word.starts_with(' ') && !word.starts_with(mark_)) marked += mark_;
    for (std::size_t at = word.find(' '); at != npos; at = word.find(' ')) {
        marked.append(word.substr(0, at)).append(mark_);
        word.remove_prefix(at + 1);
    }
    marked += word;
}

}  // namespace lexatlas::subwords
