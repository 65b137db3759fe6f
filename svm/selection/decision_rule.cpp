#include "svm/selection/decision_rule.hpp"

#include <cmath>

#include "core/parallel.hpp"
#include "core/statistics.hpp"
#include "svm/selection/tally.hpp"

namespace lexatlas {
namespace {

double mean_weight(const HeldOut& held_out) {
    double total = 0;
    for (const Index row : held_out.rows) total += held_out.examples.weights[row];
    return ratio(total, held_out.rows.size());
}

/// One for all classes, since most have too few examples for their own.
Sigmoid fit_shared_sigmoid(const HeldOut& held_out) {
    const auto& [examples, rows, scores] = held_out;
    std::vector<std::int8_t> signs(scores.values.size(), -1);
    const double mean = mean_weight(held_out);
    std::vector<double> weights;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        for (const Index c : examples.classes.row(rows[i]).columns) signs[i * scores.width + c] = 1;
        weights.insert(weights.end(), scores.width, examples.weights[rows[i]] / mean);
    }
    return fit_sigmoid(scores.values, signs, weights);
}

}  // namespace

DecisionRule::DecisionRule(std::size_t classes, bool multi_label, bool allows_none)
    : classes_(classes), allows_none_(allows_none), thresholds_(multi_label ? classes : 0) {}

DecisionRule::DecisionRule(const HeldOut& held_out, bool shifts)
    : DecisionRule(held_out.examples.classes.width, held_out.examples.multi_label,
                   held_out.examples.allows_none) {
    if (multi_label()) {
        sigmoid_ = fit_shared_sigmoid(held_out);
        // A slope of the wrong sign, from too few examples, would turn the ranking over.
        sigmoid_->slope = std::min(sigmoid_->slope, -0.1);
        tune_thresholds(held_out);
    } else {
        if (shifts) offsets_ = fit_offsets(cases_of(held_out));
        softmax_ = Softmax::fit(cases_of(held_out));
    }
}

/// A single output is the second class's margin, and minus the first's.
std::vector<double> DecisionRule::margins_of(std::span<const double> outputs) const {
    std::vector<double> margins(outputs.begin(), outputs.end());
    if (outputs.size() < classes_) margins = {-outputs.front(), outputs.front()};
    for (std::size_t c = 0; c < offsets_.size(); ++c) margins[c] += offsets_[c];
    return margins;
}

std::vector<Softmax::Case> DecisionRule::cases_of(const HeldOut& held_out) const {
    const double mean = mean_weight(held_out);
    std::vector<Softmax::Case> cases(held_out.rows.size());
    parallel_for(cases.size(), [&](std::size_t i) {
        const Index row = held_out.rows[i];
        cases[i] = {.margins = margins_of(held_out.scores.row(i)),
                    .truth = held_out.examples.classes.row(row).columns.front(),
                    .weight = held_out.examples.weights[row] / mean};
    });
    return cases;
}

/// threshold_c = level - tilt * rarity_c, where rarity runs from 0 to 1 with the logarithm of a
/// class's size. Two numbers can be tuned where one for each class cannot. They maximise micro plus
/// macro F1.
void DecisionRule::tune_thresholds(const HeldOut& held_out) {
    const std::vector<double> sizes = held_out.examples.class_sizes();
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
        Tally result;
        for (std::size_t i = 0; const Index row : held_out.rows)
            result.add(held_out.examples.classes.row(row).columns,
                       rules[r].labels(held_out.scores.row(i++)), held_out.examples.count(row));
        // Of equals, the one nearest to plain margins.
        merits[r] = result.micro_f1() + result.macro_f1() -
                    1e-9 * std::abs(std::ranges::min(rules[r].thresholds_));
    });
    thresholds_ = rules[std::ranges::max_element(merits) - merits.begin()].thresholds_;
}

DecisionRule DecisionRule::load(const ModelReader& model, std::size_t classes) {
    DecisionRule rule(classes, false, model.settings().find("allows_none") != nullptr);
    if (!model.settings().find("softmax")) return rule;
    rule.thresholds_ = model.array<double>("thresholds");
    if (const Json& softmax = model.settings()["softmax"]; !softmax.is_null())
        rule.softmax_ = Softmax::from_json(softmax);
    if (const Json& sigmoid = model.settings()["sigmoid"]; !sigmoid.is_null())
        rule.sigmoid_ =
            Sigmoid{.slope = sigmoid["slope"].number(), .offset = sigmoid["offset"].number()};
    if (const Json* offsets = model.settings().find("offsets")) {
        for (const Json& offset : offsets->items()) rule.offsets_.push_back(offset.number());
        model.require(rule.offsets_.size() == classes, "offsets");
    }
    model.require(!rule.multi_label() || rule.thresholds_.size() == classes, "thresholds");
    return rule;
}

void DecisionRule::save(ModelWriter& model) const {
    model.add("thresholds", thresholds_);
    if (allows_none_) model.set("allows_none", true);
    if (!offsets_.empty()) model.set("offsets", offsets_);
    model.set("softmax", softmax_ ? softmax_->to_json() : Json());
    model.set("sigmoid", sigmoid_ ? Json(Json::Object{{"slope", sigmoid_->slope},
                                                      {"offset", sigmoid_->offset}})
                                  : Json());
}

std::vector<double> DecisionRule::scores(std::span<const double> outputs) const {
    std::vector<double> margins = margins_of(outputs);
    if (softmax_) return (*softmax_)(margins);
    if (sigmoid_) std::ranges::transform(margins, margins.begin(), *sigmoid_);
    return margins;
}

std::vector<Index> DecisionRule::labels(std::span<const double> outputs) const {
    if (!multi_label()) {
        const std::vector<double> margins = margins_of(outputs);
        return {static_cast<Index>(std::ranges::max_element(margins) - margins.begin())};
    }
    std::vector<Index> chosen{
        static_cast<Index>(std::ranges::max_element(outputs) - outputs.begin())};
    for (Index c = 0; c < thresholds_.size(); ++c) {
        if (outputs[c] > thresholds_[c] && c != chosen.front()) chosen.push_back(c);
    }
    if (allows_none_) std::erase_if(chosen, [&](Index c) { return outputs[c] <= thresholds_[c]; });
    std::ranges::stable_sort(chosen, std::greater{}, [&](Index c) { return outputs[c]; });
    return chosen;
}

}  // namespace lexatlas
