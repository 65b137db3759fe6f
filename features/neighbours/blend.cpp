#include "features/neighbours/blend.hpp"

#include "features/neighbours/search.hpp"

namespace lexatlas {

Neighbours nearest_by_both(const Features& rows, const Features* queries, std::size_t count,
                           Context& context) {
    constexpr double share_of_meaning = 0.5;
    count = std::min(count, rows.rows());
    // A few queries cost little whatever they are given.
    const std::size_t candidates = 3 * count + (queries ? 200 : 0);
    const auto search = [&](Rows Features::* block) {
        return queries
                   ? nearest_rows(rows.*block, (queries->*block)->host(), candidates, 0, context)
                   : neighbour_graph(rows.*block, candidates, 0, context);
    };
    const std::array found{search(&Features::sparse), search(&Features::dense)};

    const Features& asked = queries ? *queries : rows;
    const Matrix& words = rows.sparse->host();
    const Matrix& meaning = rows.dense->host();
    Neighbours best = Neighbours::none(asked.rows(), count);
    parallel_for(asked.rows(), [&](std::size_t q) {
        std::vector<Neighbour> all(found[0].of(q).begin(), found[0].of(q).end());
        all.insert(all.end(), found[1].of(q).begin(), found[1].of(q).end());
        std::ranges::sort(all, {}, &Neighbour::row);
        all.erase(std::ranges::unique(all, {}, &Neighbour::row).begin(), all.end());
        const std::span<const float> own = asked.dense->host().row(q).values;
        for (auto& [row, score] : all) {
            const double by_meaning =
                std::transform_reduce(own.begin(), own.end(), meaning.row(row).values.begin(), 0.0);
            score = static_cast<float>(share_of_meaning * by_meaning +
                                       (1 - share_of_meaning) *
                                           dot(asked.sparse->host().row(q), words.row(row)));
        }
        std::erase_if(all, [](const Neighbour& other) { return other.score <= 0; });
        std::ranges::partial_sort_copy(all, best.places_of(q), is_nearer);
    });
    return best;
}

}  // namespace lexatlas
