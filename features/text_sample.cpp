#include "features/text_sample.hpp"

#include <algorithm>
#include <cstring>

#include "compute/ops/arithmetic.hpp"
#include "core/collectives.hpp"

namespace lexatlas {

void TextSample::offer(const StringList& texts, std::size_t first) {
    // Pages that are never touched cost nothing, and growing would copy.
    if (!texts.empty()) texts_.bytes.reserve(most_bytes + longest_text);
    for (std::size_t i = 0; i < texts.size(); ++i) {
        if (!draws(first + i, halvings_)) continue;
        documents_.push_back(first + i);
        texts_.push_back(first_bytes(texts[i], longest_text));
        if (documents_.size() > most_texts || texts_.bytes.size() > most_bytes) halve();
    }
}

TextSample TextSample::gathered(Team& team) && {
    TextSample all;
    all.halvings_ = std::ranges::max(gather_all(team, halvings_));
    while (halvings_ < all.halvings_) halve();
    while (sum_all(team, documents_.size()) > most_texts ||
           sum_all(team, texts_.bytes.size()) > most_bytes)
        halve();
    all.halvings_ = halvings_;

    const auto parts = gather(team, std::pair(std::move(documents_), std::move(texts_)));
    std::vector<std::pair<Index, std::string_view>> texts;
    for (const auto& [documents, list] : parts) {
        for (std::size_t i = 0; i < documents.size(); ++i)
            texts.emplace_back(documents[i], list[i]);
    }
    std::ranges::sort(texts, {}, [](const auto& entry) { return entry.first; });
    for (const auto& [document, text] : texts) {
        all.documents_.push_back(document);
        all.texts_.push_back(text);
    }
    return all;
}

std::string_view TextSample::text_of(Index document) const {
    const auto found = std::ranges::lower_bound(documents_, document);
    return found != documents_.end() && *found == document ? texts_[found - documents_.begin()]
                                                           : "";
}

bool TextSample::draws(Index document, unsigned halvings) {
    return scramble(document) % (1U << halvings) == 0;
}

void TextSample::halve() {
    ++halvings_;
    std::size_t count = 0;
    std::size_t end = 0;
    for (std::size_t i = 0, first = 0; i < documents_.size(); ++i) {
        const std::size_t length = texts_.ends[i] - first;
        if (draws(documents_[i], halvings_)) {
            std::memmove(&texts_.bytes[end], &texts_.bytes[first], length);
            documents_[count] = documents_[i];
            texts_.ends[count++] = end += length;
        }
        first += length;
    }
    documents_.resize(count);
    texts_.ends.resize(count);
    texts_.bytes.resize(end);
}

}  // namespace lexatlas
