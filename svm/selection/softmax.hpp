#pragma once

#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "core/json.hpp"

namespace lexatlas {

/// Probabilities of exclusive classes from their margins, in the same order and summing to 1.
///
/// One sharpness leaves long documents too sure and short ones too timid. So the top class's
/// log-odds go through a rising curve, fitted to how often it was right, and each document gets the
/// sharpness that gives those.
class Softmax {
public:
    struct Case {
        std::vector<double> margins;
        Index truth;
        double weight;  ///< Their mean is 1.
    };

    static Softmax fit(std::span<const Case> cases);
    static Softmax from_json(const Json& json);
    [[nodiscard]] Json to_json() const;

    std::vector<double> operator()(std::span<const double> margins) const;

private:
    struct Knot {
        double claimed;
        double found;
    };

    void fit_curve(std::span<const Case> cases);
    [[nodiscard]] double curve(double odds) const;

    double sharpness_ = 1;
    std::vector<Knot> knots_;  ///< Rising in both. None where there were too few cases.
};

/// What to add to each class's margin, so that the highest is the likeliest class. An SVM's
/// boundaries can stand aside from where the odds are even, and weights hardly move them where few
/// examples are on the wrong side. Empty unless the cases show that by more than chance would.
std::vector<double> fit_offsets(std::span<const Softmax::Case> cases);

}  // namespace lexatlas
