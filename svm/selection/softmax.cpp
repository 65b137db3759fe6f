#include "svm/selection/softmax.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/parallel.hpp"

namespace lexatlas {
namespace {

std::vector<double> softmax_of(std::span<const double> margins, double sharpness) {
    const double largest = std::ranges::max(margins);
    std::vector<double> shares(margins.begin(), margins.end());
    double total = 0;
    for (double& share : shares) total += share = std::exp(sharpness * (share - largest));
    for (double& share : shares) share /= total;
    return shares;
}

/// The log-odds of the top class under a softmax, and their derivative by its sharpness.
std::pair<double, double> top_odds(std::span<const double> margins, double sharpness) {
    const auto top = std::ranges::max_element(margins);
    double rest = 1e-300;
    double lead = 0;
    for (const double& margin : margins) {
        const double odds = &margin == &*top ? 0 : std::exp(sharpness * (margin - *top));
        rest += odds;
        lead += odds * (*top - margin);
    }
    return {-std::log(rest), lead / rest};
}

/// Some cases together.
struct Bin {
    double weight = 0;
    double right = 0;
    double odds = 0;  ///< Their sum.

    /// As in Platt's targets, one more case of each kind keeps a perfect record short of certainty.
    [[nodiscard]] double accuracy() const { return (right + 1) / (weight + 2); }
    void add(const Bin& other) {
        *this = {.weight = weight + other.weight,
                 .right = right + other.right,
                 .odds = odds + other.odds};
    }
};

std::vector<Bin> bins_of(std::span<const Softmax::Case> cases, double sharpness) {
    std::vector<Bin> bins(cases.size());
    parallel_for(cases.size(), [&](std::size_t i) {
        const auto& [margins, truth, weight] = cases[i];
        const bool right = std::ranges::max_element(margins) - margins.begin() == truth;
        bins[i] = {.weight = weight,
                   .right = right ? weight : 0,
                   .odds = weight * top_odds(margins, sharpness).first};
    });
    return bins;
}

/// P(c) is as exp(slope margin_c + shift_c), and each shift is a standard normal before any case is
/// seen.
struct ShiftedSoftmax {
    std::vector<double> shifts;
    double slope = 1;

    /// Returns the log posterior, once it has settled.
    double fit(std::span<const Softmax::Case> cases, bool with_shifts) {
        double value = -INFINITY;
        for (int round = 0; round < 60; ++round) {
            stop_if_asked();
            const double before = std::exchange(value, improve(cases, with_shifts));
            if (std::abs(value - before) < 0.01) break;
        }
        return value;
    }

    /// Newton's step for each number alone. All move at once, so each goes part of the way.
    double improve(std::span<const Softmax::Case> cases, bool with_shifts) {
        const std::size_t classes = shifts.size();
        double value = -std::inner_product(shifts.begin(), shifts.end(), shifts.begin(), 0.0) / 2;
        std::vector<double> gradient(classes + 1);  // The slope's is last.
        std::vector<double> curvature(classes + 1, 1);
        for (const auto& [margins, truth, weight] : cases) {
            std::vector<double> shares = shifts;
            for (std::size_t c = 0; c < classes; ++c) shares[c] += slope * margins[c];
            shares = softmax_of(shares, 1);
            const double mean =
                std::inner_product(shares.begin(), shares.end(), margins.begin(), 0.0);
            value += weight * std::log(shares[truth] + 1e-300);
            gradient[truth] += weight;
            gradient.back() += weight * (margins[truth] - mean);
            for (std::size_t c = 0; c < classes; ++c) {
                gradient[c] -= weight * shares[c];
                curvature[c] += weight * shares[c] * (1 - shares[c]);
                curvature.back() += weight * shares[c] * std::pow(margins[c] - mean, 2);
            }
        }
        for (std::size_t c = 0; with_shifts && c < classes; ++c)
            shifts[c] += std::clamp((gradient[c] - shifts[c]) / curvature[c], -2.0, 2.0) / 3;
        // A steeper slope would rest on differences too small to outlast the final fit.
        slope = std::clamp(slope + gradient.back() / curvature.back() / (with_shifts ? 2 : 1),
                           slope / 2, std::min(2 * slope, 16.0));
        return value;
    }
};

}  // namespace

// They must gain more than one for each that is free (Akaike 1974).
std::vector<double> fit_offsets(std::span<const Softmax::Case> cases) {
    ShiftedSoftmax model{.shifts = std::vector<double>(cases.front().margins.size())};
    const double without = model.fit(cases, false);
    if (model.fit(cases, true) - without <= static_cast<double>(model.shifts.size())) return {};
    for (double& shift : model.shifts) shift /= model.slope;
    return model.shifts;
}

// The sharpness is that at which the top class is on average as likely as it is right. Unlike the
// likelihood, that is not swayed by a few wrong labels.
Softmax Softmax::fit(std::span<const Case> cases) {
    double low = -4;
    double high = 8;
    for (int round = 0; round < 9; ++round) {
        Bin all;
        double claimed = 0;
        for (const Bin& bin : bins_of(cases, std::exp2((low + high) / 2))) {
            all.add(bin);
            claimed += bin.weight / (1 + std::exp(-bin.odds / bin.weight));
        }
        (claimed / all.weight < all.accuracy() ? low : high) = (low + high) / 2;
    }
    Softmax softmax;
    softmax.sharpness_ = std::exp2((low + high) / 2);
    softmax.fit_curve(cases);
    return softmax;
}

/// Isotonic regression on bins of a few hundred cases.
void Softmax::fit_curve(std::span<const Case> cases) {
    const std::size_t count = std::min<std::size_t>(cases.size() / 400, 20);
    if (count < 4) return;
    std::vector<Bin> singles = bins_of(cases, sharpness_);
    std::ranges::stable_sort(singles, {}, [](const Bin& bin) { return bin.odds / bin.weight; });
    const auto knot_of = [](const Bin& bin) {
        return Knot{.claimed = bin.odds / bin.weight,
                    .found = std::log(bin.accuracy() / (1 - bin.accuracy()))};
    };
    std::vector<Bin> bins;
    for (std::size_t b = 0; b < count; ++b) {
        Bin bin;
        for (std::size_t i = b * singles.size() / count; i < (b + 1) * singles.size() / count; ++i)
            bin.add(singles[i]);
        for (; !bins.empty() && (bins.back().accuracy() >= bin.accuracy() ||
                                 knot_of(bins.back()).claimed + 1e-6 >= knot_of(bin).claimed);
             bins.pop_back())
            bin.add(bins.back());
        bins.push_back(bin);
    }
    if (bins.size() > 1) std::ranges::transform(bins, std::back_inserter(knots_), knot_of);
}

/// Past the last knot it rises slowly, since nothing there has been seen to be surer.
double Softmax::curve(double odds) const {
    const auto above =
        std::ranges::find_if(knots_, [&](const Knot& knot) { return knot.claimed > odds; });
    if (above == knots_.begin()) return above->found + odds - above->claimed;
    const Knot& below = *std::prev(above);
    if (above == knots_.end()) return below.found + 0.25 * std::log1p(odds - below.claimed);
    return std::lerp(below.found, above->found,
                     (odds - below.claimed) / (above->claimed - below.claimed));
}

std::vector<double> Softmax::operator()(std::span<const double> margins) const {
    double sharpness = sharpness_;
    const double wanted = knots_.empty() ? 0 : curve(top_odds(margins, sharpness).first);
    for (int round = 0; round < 4 && !knots_.empty(); ++round) {
        const auto [odds, slope] = top_odds(margins, sharpness);
        if (slope > 0)
            sharpness =
                std::clamp(sharpness + (wanted - odds) / slope, sharpness / 4, sharpness * 4);
    }
    return softmax_of(margins, sharpness);
}

Softmax Softmax::from_json(const Json& json) {
    Softmax softmax;
    softmax.sharpness_ = std::abs(json["sharpness"].number());
    for (const Json& knot : json["knots"].items())
        softmax.knots_.push_back(
            {.claimed = knot["claimed"].number(), .found = knot["found"].number()});
    return softmax;
}

Json Softmax::to_json() const {
    Json::Array knots;
    for (const auto& [claimed, found] : knots_)
        knots.emplace_back(Json::Object{{"claimed", claimed}, {"found", found}});
    return Json::Object{{"sharpness", sharpness_}, {"knots", std::move(knots)}};
}

}  // namespace lexatlas
