#pragma once

#include "apps/label/sheet.hpp"

namespace lexatlas::label {

/// Finds documents by their words.
class Finder {
public:
    explicit Finder(const Corpus& corpus) : corpus_(corpus) {}

    /// `query` has "words", all of which a text must hold, in any case; those in quotes as one
    /// phrase. Its "among" is "unlabelled", "skipped" or "all"; or it is "class" or "topic", for
    /// those that have the class in "name", or have none and lie in it on the map.
    std::vector<Index> find(const Json& query, const Sheet& sheet);

    /// How many there are, and the first of them, each with the passage around the first word.
    Json results(const Json& query, const Sheet& sheet);

private:
    const Corpus& corpus_;
    std::vector<std::string> folded_;  ///< Made at the first search for words.
};

}  // namespace lexatlas::label
