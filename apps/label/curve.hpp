#pragma once

#include "apps/label/sheet.hpp"
#include "pipeline/learning/draft.hpp"

namespace lexatlas::label {

/// How accuracy has grown. Suggested documents are the hard ones, and searched ones the easy, so
/// only those drawn at random test a model; and no model here learns from them or their copies.
struct Curve {
    struct Point {
        std::size_t labels;  ///< That its model learnt from.
        double accuracy;
        double low;  ///< Of a 95% interval.
        double high;
    };

    static constexpr std::size_t fewest_tests = 8;

    std::size_t tests = 0;
    std::vector<Point> points{};  ///< Empty with fewer tests than that.

    /// `labelled` are in the order in which they were. Every model also learns from the `hints`.
    static Curve of(const Pile& pile, const Sheet& sheet, const Labelled& labelled,
                    const Labelled& hints, Context& context);
};

}  // namespace lexatlas::label
