#include "tokenize/subwords/word_piece.hpp"

#include <algorithm>

#include "tokenize/subwords/characters.hpp"
#include "tokenize/subwords/parts.hpp"

namespace lexatlas::subwords {

void WordPiece::Pieces::add(std::string_view text, Index id) {
    const Index number = texts.insert(text);
    ids.resize(texts.size());
    ids[number] = id;
    longest = std::max(longest, text.size());
}

Index WordPiece::Pieces::take(std::string_view& word) const {
    for (std::size_t length = std::min(longest, word.size()); length > 0; --length) {
        if (length < word.size() && continues_character(word[length])) continue;
        const Index number = texts.find(word.substr(0, length));
        if (number == no_index) continue;
        word.remove_prefix(length);
        return ids[number];
    }
    return no_index;
}

WordPiece::WordPiece(const Json& model)
    : most_characters_(model["max_input_chars_per_word"].count()) {
    const std::string& prefix = model["continuing_subword_prefix"].text();
    const std::string& unknown = model["unk_token"].text();
    for (const auto& [text, number] : model["vocab"].members()) {
        const Index id = id_below(number, most_token_ids);
        size_ = std::max<std::size_t>(size_, id + 1);
        first_.add(text, id);
        if (text.starts_with(prefix)) later_.add(std::string_view(text).substr(prefix.size()), id);
        if (text == unknown) unknown_ = id;
    }
    if (unknown_ == no_index) throw Error("the vocabulary lacks its token for unknown words");
}

void WordPiece::append_ids(std::string_view word, std::vector<Index>& ids) const {
    if (word.size() > most_characters_ &&
        word.size() - std::ranges::count_if(word, continues_character) > most_characters_) {
        ids.push_back(unknown_);
        return;
    }
    const std::size_t before = ids.size();
    for (const Pieces* pieces = &first_; !word.empty(); pieces = &later_) {
        const Index id = pieces->take(word);
        if (id == no_index) {
            ids.resize(before);
            ids.push_back(unknown_);
            return;
        }
        ids.push_back(id);
    }
}

}  // namespace lexatlas::subwords
