#include "svm/selection/decision_rule.hpp"

#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/statistics.hpp"

namespace lexatlas {
namespace {

/// A single output is the second class's margin, and minus the first's.
std::vector<double> margins_of(std::span<const double> outputs, std::size_t classes) {
    if (outputs.size() < classes) return {-outputs.front(), outputs.front()};
    return {outputs.begin(), outputs.end()};
}

Softmax fit_softmax(const HeldOut& held_out) {
    std::vector<Softmax::Case> cases(held_out.rows.size());
    parallel_for(held_out.rows.size(), [&](std::size_t i) {
        std::vector<double> margins =
            margins_of(held_out.scores.row(i), held_out.examples.classes.width);
        const bool right = held_out.examples.has(
            held_out.rows[i], std::ranges::max_element(margins) - margins.begin());
        cases[i] = {.margins = std::move(margins),
                    .right = right,
                    .weight = held_out.examples.weights[held_out.rows[i]]};
    });
    return Softmax::fit(cases);
}

/// One for all classes, since most have too few examples for their own.
Sigmoid fit_shared_sigmoid(const HeldOut& held_out) {
    const auto& [examples, rows, scores] = held_out;
    std::vector<std::int8_t> signs(scores.values.size(), -1);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        for (const Index c : examples.classes.row(rows[i]).columns) signs[i * scores.width + c] = 1;
    }
    return fit_sigmoid(scores.values, signs);
}

}  // namespace

DecisionRule::DecisionRule(std::size_t classes, bool multi_label)
    : classes_(classes), thresholds_(multi_label ? classes : 0) {}

DecisionRule::DecisionRule(const HeldOut& held_out)
    : DecisionRule(held_out.examples.classes.width, held_out.examples.multi_label) {
    if (multi_label()) {
        sigmoid_ = fit_shared_sigmoid(held_out);
        // A slope of the wrong sign, from too few examples, would turn the ranking over.
        sigmoid_->slope = std::min(sigmoid_->slope, -0.1);
        tune_thresholds(held_out);
    } else {
        softmax_ = fit_softmax(held_out);
    }
}

/// threshold_c = level - tilt * rarity_c, where rarity runs from 0 to 1 with the logarithm of a
/// class's size. Two numbers can be tuned where one for each class cannot. They maximise micro plus
/// macro F1.
void DecisionRule::tune_thresholds(const HeldOut& held_out) {
    const std::vector<double> sizes = column_totals(held_out.examples.classes);
    const double largest = std::log(std::ranges::max(sizes) + 1);
    std::vector<DecisionRule> rules;
    for (int level = 2; level >= -6; --level) {
        for (int tilt = 0; tilt <= 8; ++tilt) {
            DecisionRule& rule = rules.emplace_back(*this);
            for (std::size_t c = 0; c < classes_; ++c)
                rule.thresholds_[c] = 0.1 * (level - tilt * (1 - std::log(sizes[c] + 1) / largest));
        }
    }
    std::vector<double> merits(rules.size());
    parallel_for(rules.size(), [&](std::size_t r) {
        const Tally result = tally(held_out, rules[r]);
        // Of equals, the one nearest to plain margins.
        merits[r] = result.micro_f1() + result.macro_f1() -
                    1e-9 * std::abs(std::ranges::min(rules[r].thresholds_));
    });
    thresholds_ = rules[std::ranges::max_element(merits) - merits.begin()].thresholds_;
}

DecisionRule DecisionRule::load(const ModelReader& model, std::size_t classes) {
    DecisionRule rule(classes, false);
    rule.thresholds_ = model.array<double>("thresholds");
    if (const Json& softmax = model.settings()["softmax"]; !softmax.is_null())
        rule.softmax_ = Softmax::from_json(softmax);
    if (const Json& sigmoid = model.settings()["sigmoid"]; !sigmoid.is_null())
        rule.sigmoid_ =
            Sigmoid{.slope = sigmoid["slope"].number(), .offset = sigmoid["offset"].number()};
    model.require(!rule.multi_label() || rule.thresholds_.size() == classes, "thresholds");
    return rule;
}

void DecisionRule::save(ModelWriter& model) const {
    model.add("thresholds", thresholds_);
    model.set("softmax", softmax_ ? softmax_->to_json() : Json());
    model.set("sigmoid", sigmoid_ ? Json(Json::Object{{"slope", sigmoid_->slope},
                                                      {"offset", sigmoid_->offset}})
                                  : Json());
}

std::vector<double> DecisionRule::scores(std::span<const double> outputs) const {
    std::vector<double> margins = margins_of(outputs, classes_);
    if (softmax_) return (*softmax_)(margins);
    if (sigmoid_) std::ranges::transform(margins, margins.begin(), *sigmoid_);
    return margins;
}

std::vector<Index> DecisionRule::labels(std::span<const double> outputs) const {
    if (outputs.size() < classes_) return {outputs.front() > 0 ? 1U : 0U};
    std::vector<Index> chosen{
        static_cast<Index>(std::ranges::max_element(outputs) - outputs.begin())};
    for (Index c = 0; c < thresholds_.size(); ++c) {
        if (outputs[c] > thresholds_[c] && c != chosen.front()) chosen.push_back(c);
    }
    std::ranges::stable_sort(chosen, std::greater{}, [&](Index c) { return outputs[c]; });
    return chosen;
}

Tally tally(const HeldOut& held_out, const DecisionRule& rule) {
    Tally result;
    for (std::size_t i = 0; i < held_out.rows.size(); ++i)
        result.add(held_out.examples.classes.row(held_out.rows[i]).columns,
                   rule.labels(held_out.scores.row(i)));
    return result;
}

}  // namespace lexatlas
