#pragma once

#include "lexatlas/documents.hpp"
#include "lexatlas/settings.hpp"

namespace lexatlas {

struct SuggestSettings {
    std::size_t count = 20;
    TermSettings terms{};
    MeaningSettings meaning{};
};

/// The places, from 0, of the unlabelled documents that are most worth labelling next, the
/// worthiest first. Any of the documents may have labels, or none.
[[gnu::visibility("default")]] std::vector<std::uint32_t> suggest(
    const Documents& documents, const SuggestSettings& settings = {}, const RunSettings& run = {});

}  // namespace lexatlas
