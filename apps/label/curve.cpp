#include "apps/label/curve.hpp"

#include <set>

#include "core/statistics.hpp"

namespace lexatlas::label {
namespace {

/// With Wilson's interval (1927).
Curve::Point point_of(std::size_t labels, std::size_t right, std::size_t tests) {
    constexpr double z = 1.96;
    const auto n = static_cast<double>(tests);
    const double share = ratio(right, tests);
    const double centre = (n * share + z * z / 2) / (n + z * z);
    const double reach = z * std::sqrt(n * share * (1 - share) + z * z / 4) / (n + z * z);
    return {.labels = labels, .accuracy = share, .low = centre - reach, .high = centre + reach};
}

std::size_t count_right(const Draft& draft, const Features& features, const Labelled& tests) {
    const Scores margins = draft.margins_of(features);
    std::size_t right = 0;
    for (std::size_t i = 0; i < tests.size(); ++i) {
        const std::span<const double> row = margins.row(i);
        right += std::ranges::count(tests.classes.row(i).columns,
                                    draft.classes()[std::ranges::max_element(row) - row.begin()]);
    }
    return right;
}

}  // namespace

Curve Curve::of(const Pile& pile, const Sheet& sheet, const Labelled& labelled,
                const Labelled& hints, Context& context) {
    constexpr std::size_t most_points = 6;
    Labelled tests;
    std::set<Index> tested;
    for (const Index d : labelled.documents) {
        if (!sheet.entry(d).drawn) continue;
        tests.add(d, sheet.labels(d));
        tested.insert(pile.original_of(d));
    }
    Curve curve{.tests = tests.size()};
    if (tests.size() < fewest_tests) return curve;

    std::vector<Index> lessons = labelled.documents;
    std::erase_if(lessons, [&](Index d) { return tested.contains(pile.original_of(d)); });
    const Features features = pile.features_of(tests.documents);
    for (std::size_t count = lessons.size(); count > 1 && curve.points.size() < most_points;
         count = count * 3 / 5) {
        Labelled some = hints;
        for (const Index d : std::span(lessons).first(count)) some.add(d, sheet.labels(d));
        const std::optional<Draft> draft = Draft::fit(pile, some, context);
        if (!draft) break;
        curve.points.push_back(point_of(count, count_right(*draft, features, tests), tests.size()));
    }
    std::ranges::reverse(curve.points);
    return curve;
}

}  // namespace lexatlas::label
