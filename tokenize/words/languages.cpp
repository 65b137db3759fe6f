#include "tokenize/words/languages.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/modules.hpp"
#include "tokenize/clean/markup.hpp"
#include "tokenize/words/cld2_module.hpp"

namespace lexatlas {
namespace {

/// How many texts of a sample are in each language, most first. `text_at(i)` is one of `count`.
std::vector<LanguageShare> count_languages(std::size_t count, const auto& text_at) {
    constexpr std::size_t most_texts = 500;
    constexpr std::size_t most_bytes = 800;
    static auto* const detect =
        reinterpret_cast<DetectLanguages*>(load_module("cld2", "lexatlas_detect_languages"));

    std::map<std::string_view, double> counts;
    std::vector<LanguageShare> found;
    // Texts that are too short to tell alone are read several at a time. CLD2 leaves those unknown,
    // or takes them for English: one in fifteen of short Spanish ones. It passes over repeats in a
    // long text, so a pool stays small.
    constexpr std::size_t short_bytes = 100;
    constexpr std::size_t pool_bytes = 400;
    std::string pool;
    double pooled_texts = 0;
    const auto count_pool = [&] {
        detect(std::exchange(pool, {}), found);
        for (const auto& [code, share] : found) counts[code] += share * pooled_texts;
        pooled_texts = 0;
    };
    std::string scratch;
    const std::size_t drawn = std::min(count, most_texts);
    for (std::size_t i = 0; i < drawn; ++i) {
        const std::string_view text = first_bytes(
            strip_markup(first_bytes(text_at(count * i / drawn), 8 * most_bytes), scratch),
            most_bytes);
        detect(text, found);
        if (!found.empty() && (text.size() >= short_bytes || found.front().code != "en")) {
            for (const auto& [code, share] : found) counts[code] += share;
        } else if (!trim(text).empty()) {
            (pool += text) += '\n';
            ++pooled_texts;
            if (pool.size() >= pool_bytes) count_pool();
        }
    }
    count_pool();

    found.clear();
    for (const auto& [code, texts] : counts) found.push_back({.code = code, .share = texts});
    std::ranges::stable_sort(found, std::greater{}, &LanguageShare::share);
    return found;
}

}  // namespace

std::vector<std::string> languages_present(std::span<const std::string_view> texts) {
    const auto found = count_languages(texts.size(), [&](std::size_t i) { return texts[i]; });
    if (found.empty()) return {"en"};
    // A stray text or two must not bring a language's stop words to all the others.
    const double first = found.front().share;
    const double fewest = std::clamp(3.0, 0.04 * first, 0.25 * first);
    std::vector<std::string> codes;
    for (const auto& [code, share] : found) {
        if (share >= fewest) codes.emplace_back(code);
    }
    return codes;
}

bool is_english(const StringList& texts) {
    double english = 0;
    double others = 0;
    for (const auto& [code, share] :
         count_languages(texts.size(), [&](std::size_t i) { return texts[i]; }))
        (code == "en" ? english : others) += share;
    return 5 * others <= english;
}

}  // namespace lexatlas
