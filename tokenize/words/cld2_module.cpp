#include "tokenize/words/cld2_module.hpp"

// CLD2's header uses FILE without declaring it.
// clang-format off
#include <cstdio>
#include <cld2/public/compact_lang_det.h>
// clang-format on

#include <array>
#include <string>

extern "C" [[gnu::visibility("default")]] lexatlas::DetectLanguages lexatlas_detect_languages;

void lexatlas_detect_languages(std::string_view text, std::vector<lexatlas::LanguageShare>& found) {
    // CLD2 looks at the character after the last.
    const std::string padded = std::string(text) + "    ";
    std::array<CLD2::Language, 3> languages{};
    std::array<int, 3> percents{};
    std::array<double, 3> scores{};
    int letters = 0;
    bool reliable = false;
    CLD2::ExtDetectLanguageSummary(padded.c_str(), static_cast<int>(text.size()), true, nullptr, 0,
                                   languages.data(), percents.data(), scores.data(), nullptr,
                                   &letters, &reliable);
    found.clear();
    for (std::size_t i = 0; i < languages.size(); ++i) {
        if (languages[i] == CLD2::UNKNOWN_LANGUAGE || percents[i] == 0) continue;
        // Traditional Chinese is "zh-Hant".
        const std::string_view code = CLD2::LanguageCode(languages[i]);
        found.push_back({.code = code.substr(0, code.find('-')), .share = percents[i] / 100.0});
    }
}
