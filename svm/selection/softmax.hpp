#pragma once

#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "core/json.hpp"

namespace lexatlas {

/// Shares of 1 that are as exp(sharpness margin).
std::vector<double> softmax_of(std::span<const double> margins, double sharpness);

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
        double weight;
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

}  // namespace lexatlas
