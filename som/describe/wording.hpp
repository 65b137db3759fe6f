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
    struct Word {
        std::uint32_t stem = 0;  ///< Its hash.
        Index term = no_index;
        bool stands_alone = false;  ///< It is a term that can label, as "401k" or "网" cannot.
        bool joined = false;        ///< No punctuation parts it from the word before.
        bool by_address = false;    ///< It is in a mail address, or may be its owner's name.
    };
    /// The opening of a document.
    struct Text {
        Index witness = 0;  ///< Its place among the documents given.
        std::vector<Word> words{};
        StringList folded{};
        Spellings spellings{};
    };
    /// Words `first` to `last` of a text, the latter included.
    struct Use {
        const Text* text;
        Index first;
        Index last;
    };
    using Filter = std::function<bool(Index witness)>;

    /// A phrase is common to so many different texts, so that it quotes none of them.
    static constexpr std::size_t fewest_texts = 3;

    /// Reads as many of `documents` as it needs, evenly. All must be in the sample.
    Wording(const Vectorizer& vectorizer, const TextSample& sample,
            std::span<const Index> documents);

    [[nodiscard]] std::span<const Text> texts() const { return texts_; }
    /// The term's usual spelling. Empty if it is unfit for a label, as a number or a sender's name
    /// is.
    [[nodiscard]] const std::string& word(Index term) const { return words_[term]; }
    /// The phrase in which the texts that pass mostly use the term, or else the word.
    [[nodiscard]] Phrase phrase(Index term, const Filter& passes) const;

private:
    std::vector<Text> texts_;
    std::vector<std::vector<Use>> uses_;  ///< Per term, text by text.
    std::vector<std::string> words_;
};

/// Equal for uses of the same stems in the same order.
std::uint64_t stems_of(const Wording::Use& use);

/// How most of these uses are written. There must be one.
Phrase commonest_spelling(std::span<const Wording::Use> uses);

}  // namespace lexatlas
