#include "tokenize/subwords/unigram.hpp"

#include <algorithm>
#include <array>

#include "tokenize/subwords/characters.hpp"
#include "tokenize/subwords/parts.hpp"

namespace lexatlas::subwords {

Unigram::Unigram(const Json& model) {
    if (flag_of(model, "byte_fallback", false)) throw UnsupportedPart("setting", "byte_fallback");
    const Json::Array& pieces = model["vocab"].items();
    unknown_ = id_below(model["unk_id"], pieces.size());

    std::size_t characters = 0;
    for (const Json& piece : pieces) {
        if (piece.items().size() != 2) throw Error("a piece is not a text and a score");
        const std::string& text = piece.items()[0].text();
        for (std::size_t at = 0; at < text.size(); ++characters) next_character(text, at);
        scores_.push_back(piece.items()[1].number());
    }
    if (characters > INT32_MAX) throw Error("the vocabulary is too large");
    unknown_score_ = std::ranges::min(scores_) - 10;

    // No character makes more than one node, so a slot is always free.
    nodes_.resize(characters + characters / 8 + 1);
    for (Index id = 0; id < pieces.size(); ++id) {
        const std::string& text = pieces[id].items()[0].text();
        Walk walk;
        for (std::size_t at = 0; at < text.size();) {
            const Index parent = walk.node;
            const UChar32 character = next_character(text, at);
            step(walk, character);
            nodes_[walk.node].parent = parent;
            nodes_[walk.node].character = character;
        }
        if (!text.empty()) nodes_[walk.node].id = id;
    }
}

inline void Unigram::step(Walk& walk, UChar32 character) const {
    walk.hash = (walk.hash + character + 1) * 0x9e3779b97f4a7c15;
    std::size_t slot = (walk.hash >> 32) * nodes_.size() >> 32;
    while ((nodes_[slot].parent != walk.node || nodes_[slot].character != character) &&
           nodes_[slot].parent != no_index) {
        if (++slot == nodes_.size()) slot = 0;
    }
    walk.node = slot;
}

void Unigram::append_ids(std::string_view word, std::vector<Index>& ids) const {
    /// The best way to cut the word up to a byte, by its last piece.
    struct Best {
        double score = 0;
        Index id = no_index;
        Index length = 0;
    };
    std::array<Best, 32> short_word{};
    std::vector<Best> long_word(word.size() < short_word.size() ? 0 : word.size() + 1);
    Best* const best = long_word.empty() ? short_word.data() : long_word.data();
    const auto offer = [&](std::size_t start, std::size_t end, Index id, double score) {
        score += best[start].score;
        if (best[end].id != no_index && score <= best[end].score) return;
        best[end] = {.score = score, .id = id, .length = static_cast<Index>(end - start)};
    };

    // best[end] = max over pieces [start, end) of best[start] + score(piece)
    for (std::size_t start = 0, next = 0; start < word.size(); start = next) {
        next_character(word, next);
        bool is_known = false;
        Walk walk;
        for (std::size_t end = start; end < word.size();) {
            step(walk, next_character(word, end));
            const Node& node = nodes_[walk.node];
            if (node.parent == no_index) break;
            if (node.id == no_index) continue;
            offer(start, end, node.id, scores_[node.id]);
            is_known |= end == next;
        }
        if (!is_known) offer(start, next, unknown_, unknown_score_);
    }

    const auto before = std::ssize(ids);
    for (std::size_t end = word.size(); end > 0; end -= best[end].length) {
        const bool fuses = best[end].id == unknown_ && end < word.size() && ids.back() == unknown_;
        if (!fuses) ids.push_back(best[end].id);
    }
    std::reverse(ids.begin() + before, ids.end());
}

}  // namespace lexatlas::subwords
