#pragma once

#include <string>
#include <string_view>

#include "core/strings.hpp"
#include "tokenize/options.hpp"
#include "tokenize/segmenter.hpp"

namespace lexatlas {

/// Text to terms, for one thread. Each result is valid until the next call.
class Tokenizer {
public:
    explicit Tokenizer(const TermOptions& options = {}) : options_(options) {}

    /// The folded words, once markup is out of the way.
    const StringList& words(std::string_view text);
    /// The words and their n-grams, whose words are joined by spaces.
    const StringList& terms(std::string_view text);

private:
    TermOptions options_;
    Segmenter segmenter_;
    std::string scratch_;
    StringList words_;
    StringList terms_;
};

}  // namespace lexatlas
