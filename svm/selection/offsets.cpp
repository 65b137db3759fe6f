#include "svm/selection/offsets.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/parallel.hpp"
#include "core/statistics.hpp"

namespace lexatlas {
namespace {

/// P(c) is as exp(slope margin_c + shift_c), and each shift is a standard normal before any case is
/// seen. The weights are taken to have a mean of 1.
class ShiftedSoftmax {
public:
    explicit ShiftedSoftmax(std::span<const Softmax::Case> cases)
        : cases_(cases), shifts_(cases.front().margins.size()) {
        for (const Softmax::Case& each : cases) mean_weight_ += ratio(each.weight, cases.size());
    }

    /// Newton's steps on the slope, and if it `shifts` on those in turn. Returns the log posterior.
    double fit(bool shifts) {
        double before = -INFINITY;
        for (int round = 0; round < 40; ++round) {
            stop_if_asked();
            if (shifts) improve_shifts();
            const double after = improve_slope();
            if (std::abs(after - std::exchange(before, after)) < 0.01) break;
        }
        return before;
    }

    [[nodiscard]] std::vector<double> offsets() const {
        std::vector<double> offsets = shifts_;
        for (double& offset : offsets) offset /= slope_;
        return offsets;
    }

private:
    [[nodiscard]] std::vector<double> shares_of(const Softmax::Case& each) const {
        std::vector<double> shares = shifts_;
        for (std::size_t c = 0; c < shares.size(); ++c) shares[c] += slope_ * each.margins[c];
        return softmax_of(shares, 1);
    }

    double improve_slope() {
        double value = 0;
        double gradient = 0;
        double curvature = 1e-9;
        for (const double shift : shifts_) value -= shift * shift / 2;
        for (const Softmax::Case& each : cases_) {
            const std::vector<double> shares = shares_of(each);
            const double mean =
                std::inner_product(shares.begin(), shares.end(), each.margins.begin(), 0.0);
            const double weight = each.weight / mean_weight_;
            value += weight * std::log(shares[each.truth] + 1e-300);
            gradient += weight * (each.margins[each.truth] - mean);
            for (std::size_t c = 0; c < shares.size(); ++c)
                curvature += weight * shares[c] * std::pow(each.margins[c] - mean, 2);
        }
        // A steeper slope would rest on differences too small to outlast the final fit.
        slope_ = std::clamp(slope_ + gradient / curvature, slope_ / 2, std::min(2 * slope_, 16.0));
        return value;
    }

    /// All move at once, so each goes half way.
    void improve_shifts() {
        std::vector<double> gradients(shifts_.size());
        std::vector<double> curvatures(shifts_.size(), 1);
        for (const Softmax::Case& each : cases_) {
            const double weight = each.weight / mean_weight_;
            gradients[each.truth] += weight;
            for (std::size_t c = 0; const double share : shares_of(each)) {
                gradients[c] -= weight * share;
                curvatures[c++] += weight * share * (1 - share);
            }
        }
        for (std::size_t c = 0; c < shifts_.size(); ++c)
            shifts_[c] += std::clamp((gradients[c] - shifts_[c]) / curvatures[c], -2.0, 2.0) / 2;
    }

    std::span<const Softmax::Case> cases_;
    double mean_weight_ = 0;
    double slope_ = 1;
    std::vector<double> shifts_;
};

}  // namespace

// They must gain more than one for each that is free (Akaike 1974).
std::vector<double> fit_offsets(std::span<const Softmax::Case> cases) {
    ShiftedSoftmax model(cases);
    const double without = model.fit(false);
    const double gain = model.fit(true) - without;
    return gain > static_cast<double>(cases.front().margins.size()) ? model.offsets()
                                                                    : std::vector<double>();
}

}  // namespace lexatlas
