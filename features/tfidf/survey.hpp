#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "core/journal.hpp"
#include "features/options.hpp"

namespace lexatlas {

/// How much of a collection is looked at before its terms are settled.
inline constexpr std::size_t surveyed_bytes = std::size_t{64} << 20;

/// Finds the languages, if none were given and the job depends on them, and takes Turkish letter
/// case if that is the first. Only then is `preview` asked for the first texts.
FeatureOptions settle_languages(FeatureOptions options, Purpose purpose,
                                const std::function<std::vector<std::string_view>()>& preview,
                                Journal& journal);

/// Settles the options for terms that were left open, from a look at the first texts, and says
/// what it chose. A map stems its main language, and drops numbers and boilerplate. The best
/// classifier adds pairs of words and, where it can afford them, runs of characters. The languages
/// must have been settled.
TermOptions settle_terms(const FeatureOptions& options, Purpose purpose,
                         std::span<const std::string_view> texts, Journal& journal);

}  // namespace lexatlas
