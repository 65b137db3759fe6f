#include "tokenize/clean/boilerplate.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "core/parallel.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t shingle_words = 8;
constexpr std::size_t shortest_passage = 15;
/// A name or a date may stand between a passage and the end of its document.
constexpr std::size_t margin_words = 6;
/// A document must have this many words besides.
constexpr std::size_t own_words = 4;

/// Per word that starts a shingle: its hash, rolled from the last.
std::vector<std::uint64_t> shingles_of(const StringList& words) {
    std::vector<std::uint64_t> shingles;
    shingles.reserve(words.size());
    std::array<std::uint64_t, shingle_words> window{};
    std::uint64_t hash = 0;
    for (std::size_t i = 0; i < words.size(); ++i) {
        std::uint64_t& slot = window.at(i % shingle_words);
        hash = std::rotl(hash, 1) ^ std::rotl(slot, shingle_words);
        hash ^= slot = hash_of(words[i]);
        if (i + 1 >= shingle_words) shingles.push_back(hash);
    }
    return shingles;
}

/// Those that at least `least` of the lists hold.
std::vector<std::uint64_t> common_shingles(std::vector<std::vector<std::uint64_t>> lists,
                                           std::size_t least) {
    parallel_for(lists.size(), [&](std::size_t d) {
        std::ranges::sort(lists[d]);
        lists[d].erase(std::ranges::unique(lists[d]).begin(), lists[d].end());
    });
    std::vector<std::uint64_t> all;
    for (const auto& list : lists) all.insert(all.end(), list.begin(), list.end());
    tbb::parallel_sort(all);
    stop_if_asked();
    std::vector<std::uint64_t> common;
    for (std::size_t i = 0; i + least <= all.size(); ++i) {
        if (all[i] == all[i + least - 1] && (i == 0 || all[i - 1] != all[i]))
            common.push_back(all[i]);
    }
    return common;
}

struct Run {
    std::size_t first;
    std::size_t last;
};

/// The long covered runs at either end of a document that also has words of its own.
std::vector<Run> passages_in(const std::vector<bool>& covered) {
    std::vector<Run> runs;
    if (std::cmp_less(std::ranges::count(covered, false), own_words)) return runs;
    for (std::size_t first = 0, last = 0; first < covered.size(); first = last + 1) {
        for (last = first; last < covered.size() && covered[last];) ++last;
        const bool at_an_end = first <= margin_words || last + margin_words >= covered.size();
        if (at_an_end && last - first >= shortest_passage)
            runs.push_back({.first = first, .last = last});
    }
    return runs;
}

/// Passages of which one holds the other are listed once, in their commonest wording.
std::vector<Passage> list_passages(std::span<const StringList> documents,
                                   const Boilerplate& boilerplate) {
    std::map<std::string, std::size_t> counts;
    for (const StringList& words : documents) {
        for (const auto [first, last] : passages_in(boilerplate.covered(words))) {
            std::string text(words[first]);
            for (std::size_t i = first + 1; i < last; ++i) (text += ' ') += words[i];
            ++counts[text];
        }
    }
    std::vector<Passage> wordings;
    wordings.reserve(counts.size());
    for (const auto& [text, count] : counts) {
        wordings.push_back(
            {.words = text,
             .share = static_cast<double>(count) / static_cast<double>(documents.size())});
    }
    std::ranges::stable_sort(wordings, std::greater{}, &Passage::share);
    std::vector<Passage> passages;
    for (const Passage& wording : wordings) {
        const auto same = std::ranges::find_if(passages, [&](const Passage& passage) {
            return wording.words.find(passage.words) != std::string::npos ||
                   passage.words.find(wording.words) != std::string::npos;
        });
        if (same == passages.end()) {
            passages.push_back(wording);
        } else {
            same->share += wording.share;
        }
    }
    return passages;
}

}  // namespace

Boilerplate::Boilerplate(std::vector<std::uint64_t> shingles) : shingles_(std::move(shingles)) {
    std::ranges::sort(shingles_);
    for (const std::uint64_t shingle : shingles_) filter_.set(shingle % filter_bits);
}

std::vector<bool> Boilerplate::covered(const StringList& words) const {
    std::vector<bool> covered(words.size());
    for (std::ptrdiff_t first = 0; const std::uint64_t shingle : shingles_of(words)) {
        if (filter_[shingle % filter_bits] && std::ranges::binary_search(shingles_, shingle))
            std::fill_n(covered.begin() + first, shingle_words, true);
        ++first;
    }
    return covered;
}

FoundBoilerplate find_boilerplate(std::span<const StringList> documents) {
    const std::size_t least = std::max<std::size_t>(5, documents.size() / 200);
    std::vector<std::vector<std::uint64_t>> shingles(documents.size());
    parallel_for(documents.size(), [&](std::size_t d) { shingles[d] = shingles_of(documents[d]); });
    const Boilerplate common(common_shingles(shingles, least));
    if (common.shingles().empty()) return {};

    // A shingle stays a candidate only where it stands in a passage.
    parallel_for(documents.size(), [&](std::size_t d) {
        const std::vector<std::uint64_t> all = std::exchange(shingles[d], {});
        for (const auto [first, last] : passages_in(common.covered(documents[d])))
            shingles[d].insert(shingles[d].end(), &all[first], &all[last - shingle_words] + 1);
    });
    FoundBoilerplate found{.shingles = common_shingles(std::move(shingles), least)};
    found.passages = list_passages(documents, Boilerplate(found.shingles));
    return found;
}

}  // namespace lexatlas
