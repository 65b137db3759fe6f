#pragma once

#include <vector>

#include "core/strings.hpp"
#include "core/team.hpp"

namespace lexatlas {

/// The openings of a collection's texts, for people to read: all of them, or of a large collection
/// a random half, quarter and so on. The draw depends only on the documents' numbers.
class TextSample {
public:
    static constexpr std::size_t most_texts = 200'000;
    static constexpr std::size_t most_bytes = std::size_t{256} << 20;
    static constexpr std::size_t longest_text = 8000;

    /// Offers documents from number `first` on, which is past all earlier ones.
    void offer(const StringList& texts, std::size_t first);
    /// Of all the ranks' documents, on the leader.
    [[nodiscard]] TextSample gathered(Team& team) &&;

    /// Whether a document is still held after so many halvings.
    static bool draws(Index document, unsigned halvings);
    [[nodiscard]] unsigned halvings() const { return halvings_; }
    /// The documents held, ascending.
    [[nodiscard]] const std::vector<Index>& documents() const { return documents_; }
    /// Empty for a document that is not held.
    [[nodiscard]] std::string_view text_of(Index document) const;

private:
    void halve();

    unsigned halvings_ = 0;
    std::vector<Index> documents_;
    StringList texts_;
};

}  // namespace lexatlas
