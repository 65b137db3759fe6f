#pragma once

#include <bitset>
#include <span>
#include <string>
#include <vector>

#include "core/strings.hpp"

namespace lexatlas {

/// Footers, disclaimers and the like, known by the hashes of their shingles: runs of eight words.
class Boilerplate {
public:
    explicit Boilerplate(std::vector<std::uint64_t> shingles);

    /// Per word: whether a known shingle covers it.
    [[nodiscard]] std::vector<bool> covered(const StringList& words) const;
    [[nodiscard]] const std::vector<std::uint64_t>& shingles() const { return shingles_; }

private:
    static constexpr std::size_t filter_bits = 1 << 18;

    std::vector<std::uint64_t> shingles_;  ///< Sorted.
    std::bitset<filter_bits> filter_;      ///< Spares most searches.
};

struct Passage {
    std::string words;
    double share;  ///< Of the documents, that hold it.
};

struct FoundBoilerplate {
    std::vector<std::uint64_t> shingles{};
    std::vector<Passage> passages{};  ///< The commonest first.
};

/// Finds the long passages that open or close many documents, which are given as their words and
/// must be distinct. A template that is nearly all of its documents is their content, and is left.
FoundBoilerplate find_boilerplate(std::span<const StringList> documents);

}  // namespace lexatlas
