#include "apps/cli/suggestion.hpp"

#include <algorithm>
#include <vector>

#include "core/strings.hpp"

namespace lexatlas::cli {
namespace {

/// The fewest letters to add, drop, change or swap with a neighbour.
std::size_t edits(std::string_view a, std::string_view b) {
    std::vector table(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i) {
        for (std::size_t j = 0; j <= b.size(); ++j) {
            std::size_t& least = table[i][j] = i + j;
            if (i == 0 || j == 0) continue;
            least = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1,
                              table[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = std::min(least, table[i - 2][j - 2] + 1);
        }
    }
    return table.back().back();
}

}  // namespace

std::string suggestion(std::string_view typed, std::span<const std::string> known,
                       std::string_view otherwise) {
    const std::string word = ascii_lower(typed);
    const std::size_t allowed = word.size() > 6 ? 2 : 1;
    const auto distance = [&](const std::string& name) {
        const std::size_t count = edits(word, ascii_lower(name));
        const bool part = word.size() > 3 && (name.starts_with(word) || word.starts_with(name));
        return part ? std::min(count, allowed) : count;
    };
    const auto best = std::ranges::min_element(known, {}, distance);
    if (best == known.end() || distance(*best) > allowed) return std::string(otherwise);
    return "did you mean " + *best + "?";
}

}  // namespace lexatlas::cli
