#include "pipeline/map_summary.hpp"

#include "som/describe/terms.hpp"
#include "som/map/learner.hpp"

namespace lexatlas {
namespace {

/// What the units would be if the map were one of these documents' words.
SparseCodebook word_codebook(const Mapping& mapping, const Witnesses& witnesses, Device& device) {
    const Neighbourhood near = mapping.model.grid().neighbourhood(0.7);
    std::vector<Index> units = witnesses.documents;
    for (Index& unit : units) unit = mapping.placements[unit].unit;
    return Learner(host_rows(Matrix(witnesses.vectors)), near, Distance::cosine, device)
        .finish({.neighbourhood = near, .units = units});
}

}  // namespace

void summarise(const Mapping& mapping, const Collection& collection, Witnesses witnesses,
               bool of_words, Atlas& atlas, Context& context) {
    const double start = context.journal.now();
    std::vector<std::vector<std::string>> terms;
    const auto measure = [&] {
        atlas.units = summarise_units(mapping);
        atlas.quality =
            measure_quality(atlas.grid, mapping.placements, atlas.units, collection.records.labels);
    };
    const auto label = [&] {
        std::optional<Wording> wording;
        if (collection.vectorizer)
            witnesses.wording =
                &wording.emplace(*collection.vectorizer, collection.texts, witnesses.documents);
        in_parallel(
            {[&] { atlas.levels = summarise_levels(mapping.placements, atlas.tree, witnesses); },
             [&] {
                 if (!wording) return;
                 terms =
                     of_words
                         ? unit_terms(mapping.model.codebook(), *wording)
                         : unit_terms(word_codebook(mapping, witnesses, context.coordinator.cpu()),
                                      *wording);
             }});
    };
    in_parallel({measure, label});
    for (std::size_t unit = 0; unit < terms.size(); ++unit)
        atlas.units[unit].terms = std::move(terms[unit]);
    context.journal.record("label", "cpu", start);
}

}  // namespace lexatlas
