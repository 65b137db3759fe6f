#pragma once

#include <functional>
#include <string>
#include <vector>

#include "features/text_sample.hpp"
#include "features/tfidf/vectorizer.hpp"
#include "tokenize/words/segmenter.hpp"

namespace lexatlas {

/// A word or a few, as people write them.
struct Phrase {
    std::string text{};  ///< Empty: none.
    std::vector<Index> terms{};
};

/// Turns a vocabulary's folded stems back into words and phrases, by how some texts use them.
class Wording {
public:
    using Filter = std::function<bool(Index document)>;

    /// Reads as many of `documents` as it needs, evenly. All must be in the sample.
    Wording(const Vectorizer& vectorizer, const TextSample& sample,
            std::span<const Index> documents);

    /// The term's usual spelling. Empty if it is unfit for a label, as a number or a sender's name
    /// is.
    [[nodiscard]] const std::string& word(Index term) const { return words_[term]; }
    /// The phrase in which the documents that pass mostly use the term, or else the word.
    [[nodiscard]] Phrase phrase(Index term, const Filter& passes) const;

private:
    struct Text {
        Index document = 0;
        StringList words{};
        Spellings spellings{};
        std::vector<Index> terms{};  ///< Per word; `no_index` for one that cannot be in a label.
        std::vector<bool> near_address{};
    };
    /// Words `first` to `last` of a text, the latter included.
    struct Use {
        const Text* text;
        Index first;
        Index last;
    };

    static std::vector<Use> phrases_around(const Use& word);
    static Phrase commonest_spelling(std::span<const Use> uses);

    std::vector<Text> texts_;
    std::vector<std::vector<Use>> uses_;  ///< Per term, text by text.
    std::vector<std::string> words_;
};

}  // namespace lexatlas
