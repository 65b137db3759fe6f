#include "tokenize/tokenizer.hpp"

#include "tokenize/markup.hpp"

namespace lexatlas {

const StringList& Tokenizer::words(std::string_view text) {
    words_.clear();
    segmenter_.append_words(strip_markup(text, scratch_), words_);
    return words_;
}

const StringList& Tokenizer::terms(std::string_view text) {
    words(text);
    if (options_.max_ngram == 1) return words_;
    terms_.clear();
    for (std::size_t first = 0; first < words_.size(); ++first) {
        scratch_.clear();
        const std::size_t longest = std::min(options_.max_ngram, words_.size() - first);
        for (std::size_t length = 1; length <= longest; ++length) {
            if (length > 1) scratch_ += ' ';
            scratch_ += words_[first + length - 1];
            if (length >= options_.min_ngram) terms_.push_back(scratch_);
        }
    }
    return terms_;
}

}  // namespace lexatlas
