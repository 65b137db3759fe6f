#include "tokenize/subwords/normaliser.hpp"

#include <unicode/normalizer2.h>

#include "tokenize/subwords/bert_normaliser.hpp"
#include "tokenize/subwords/character_map.hpp"
#include "tokenize/subwords/characters.hpp"
#include "tokenize/subwords/parts.hpp"

namespace lexatlas::subwords {
namespace {

BertRules bert_rules(const Json& part) {
    const bool lower_case = flag_of(part, "lowercase", true);
    return {.clean = flag_of(part, "clean_text", true),
            .space_out_chinese = flag_of(part, "handle_chinese_chars", true),
            .strip_accents = flag_of(part, "strip_accents", lower_case),
            .lower_case = lower_case};
}

auto unicode_form(std::string_view name) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2* form = icu::Normalizer2::getInstance(
        nullptr, name.starts_with("NFK") ? "nfkc" : "nfc",
        name.ends_with('C') ? UNORM2_COMPOSE : UNORM2_DECOMPOSE, status);
    if (!form) throw Error("ICU's data are missing; install libicu again");
    return [form](std::string_view text, std::string& normal) {
        UErrorCode ignored = U_ZERO_ERROR;
        icu::StringByteSink<std::string> sink(&normal);
        form->normalizeUTF8(0, first_bytes(text, INT32_MAX), sink, nullptr, ignored);
    };
}

void strip_marks(std::string_view text, std::string& normal) {
    for (std::size_t at = 0; at < text.size();) {
        const UChar32 character = next_character(text, at);
        if ((U_GET_GC_MASK(character) & U_GC_M_MASK) == 0) append_character(normal, character);
    }
}

auto stripping(bool left, bool right) {
    return [=](std::string_view text, std::string& normal) {
        if (left) text = without_leading_space(text);
        normal = right ? without_trailing_space(text) : text;
    };
}

/// Of a string, or of the one regular expression that SentencePiece's models are converted with.
auto replacing(const Json& part) {
    const Json* expression = part["pattern"].find("Regex");
    if (expression && expression->text() != " {2,}") {
        throw UnsupportedPart("regular expression", expression->text());
    }
    const std::string old = expression ? "  " : part["pattern"]["String"].text();
    if (old.empty()) throw Error("an empty pattern");
    return [old, whole_run = expression != nullptr, content = part["content"].text()](
               std::string_view text, std::string& normal) {
        for (std::size_t at = text.find(old); at != npos; at = text.find(old)) {
            normal.append(text.substr(0, at)).append(content);
            at += old.size();
            while (whole_run && at < text.size() && text[at] == ' ') ++at;
            text.remove_prefix(at);
        }
        normal += text;
    };
}

}  // namespace

Normaliser::Normaliser(const Json* part) {
    if (part) add_steps(*part);
}

void Normaliser::add_steps(const Json& part) {
    const std::string& type = part["type"].text();
    if (type == "Sequence") {
        for (const Json& step : part["normalizers"].items()) add_steps(step);
    } else if (type == "BertNormalizer") {
        steps_.emplace_back(BertNormaliser(bert_rules(part)));
    } else if (type == "Lowercase") {
        steps_.emplace_back(BertNormaliser({.lower_case = true}));
    } else if (type == "Precompiled") {
        steps_.emplace_back(CharacterMap(part["precompiled_charsmap"].text()));
    } else if (type == "NFC" || type == "NFD" || type == "NFKC" || type == "NFKD") {
        steps_.emplace_back(unicode_form(type));
    } else if (type == "StripAccents") {
        steps_.emplace_back(strip_marks);
    } else if (type == "Strip") {
        steps_.emplace_back(stripping(part["strip_left"].flag(), part["strip_right"].flag()));
    } else if (type == "Replace") {
        steps_.emplace_back(replacing(part));
    } else {
        throw UnsupportedPart("normalizer", type);
    }
}

std::string Normaliser::operator()(std::string_view text) const {
    if (steps_.empty()) return std::string(text);
    std::string normal;
    for (const auto& step : steps_) {
        std::string next;
        step(text, next);
        normal = std::move(next);
        text = normal;
    }
    return normal;
}

}  // namespace lexatlas::subwords
