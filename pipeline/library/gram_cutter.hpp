#pragma once

#include "core/strings.hpp"
#include "lexatlas/term_tally.hpp"

namespace lexatlas {

/// One thread's tool for cutting texts into n-grams.
class GramCutter {
public:
    explicit GramCutter(const GramSettings& settings);

    /// The shorter n-grams come first. They last until the next call.
    const StringList& terms(std::string_view text);

private:
    /// Of the character at `at`, which moves past it.
    std::uint8_t next_kind(std::string_view text, std::size_t& at) const;
    /// Where a run of characters ends that all are blank, or all are not.
    [[nodiscard]] std::size_t run_end(std::string_view text, std::size_t at, bool blank) const;
    [[nodiscard]] bool is_edge(std::string_view text, std::size_t at) const;

    void find_tokens(std::string_view text, StringList& tokens) const;
    void cut_tokens(std::string_view text);
    void cut_characters(std::string_view text);
    void cut_words(std::string_view text);

    void add_characters(std::string_view text);
    /// Adds each `n` units in a row to the terms, less their last `gap` bytes.
    void add_grams(std::size_t n, std::size_t gap = 0);

    const GramSettings& settings_;
    StringSet stop_words_;
    StringList units_;
    StringList terms_;
};

}  // namespace lexatlas
