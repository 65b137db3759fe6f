#pragma once

#include <string_view>
#include <vector>

#include "core/json.hpp"
#include "core/strings.hpp"

namespace lexatlas::subwords {

/// BERT's way to cut a word (Wu et al. 2016): the longest piece that fits, again and again. If at
/// some place none does, the whole word is unknown.
class WordPiece {
public:
    explicit WordPiece(const Json& model);

    void append_ids(std::string_view word, std::vector<Index>& ids) const;
    [[nodiscard]] std::size_t size() const { return size_; }

private:
    struct Pieces {
        StringSet texts;
        std::vector<Index> ids;
        std::size_t longest = 0;

        void add(std::string_view text, Index id);
        /// Takes the longest piece off the front of `word`, or gives `no_index`.
        Index take(std::string_view& word) const;
    };

    Pieces first_;
    Pieces later_;  ///< Those marked with ##, without it.
    Index unknown_ = no_index;
    std::size_t most_characters_;
    std::size_t size_ = 0;
};

}  // namespace lexatlas::subwords
