#include "lexatlas/suggestion.hpp"

#include "pipeline/learning/suggesting.hpp"
#include "pipeline/library/call.hpp"
#include "pipeline/library/settings.hpp"

namespace lexatlas {

std::vector<std::uint32_t> suggest(const Documents& documents, const SuggestSettings& settings,
                                   const RunSettings& run) {
    if (settings.count == 0) throw UsageError("count: 0 is not 1 or more");
    std::vector<Index> chosen;
    call(documents, run, [&](const Input& input, Context& context) {
        Pile pile(input, options_of(settings.terms, settings.meaning, documents), context);
        chosen = suggest_documents(pile, std::min(settings.count, pile.size()), context);
    });
    return chosen;
}

}  // namespace lexatlas
