#include "svm/selection/validation.hpp"

#include <cmath>
#include <utility>

#include "compute/schedule/sharing.hpp"
#include "core/statistics.hpp"

namespace lexatlas {
namespace {

Metric metric_for(const Examples& examples) {
    if (examples.regression()) return Metric::mse;
    if (examples.multi_label) return Metric::f1;
    const auto [least, most] = std::ranges::minmax(examples.weights);
    return least == most ? Metric::accuracy : Metric::weighted_accuracy;
}

/// An output from -1 to 1 claims a probability from 0 to 1, as it does under a squared loss.
double brier_score(const Examples& examples, Index row, std::span<const double> outputs) {
    double sum = 0;
    for (std::size_t k = 0; k < outputs.size(); ++k) {
        const double truth = examples.has(row, examples.class_of_output(k)) ? 1 : 0;
        sum += std::pow(std::clamp((1 + outputs[k]) / 2, 0.0, 1.0) - truth, 2);
    }
    return sum;
}

}  // namespace

Validation::Validation(const Examples& examples, Trainer& trainer, Split split)
    : examples_(examples),
      trainer_(trainer),
      split_(std::move(split)),
      rows_(joined(split_.folds)) {}

void Validation::try_settings(std::span<const Setting> settings) {
    const std::size_t first = trials_.size();
    std::vector<Setting> fresh;
    for (const Setting& setting : settings) {
        if (std::ranges::count(trials_, setting, &Trial::setting) > 0) continue;
        fresh.push_back(setting);
        trials_.push_back(
            {.setting = setting, .scores = {.width = examples_.outputs()}, .merits = {}});
    }
    if (fresh.empty()) return;
    for (std::size_t t = first; Scores& scores : trainer_.validate(split_.folds, fresh))
        trials_[t++].scores = std::move(scores);
    parallel_for(fresh.size(), [&](std::size_t t) { judge(trials_[first + t]); });
}

void Validation::judge(Trial& trial) const {
    const DecisionRule rule(examples_.classes.width, examples_.multi_label, examples_.allows_none);
    double total = 0;
    for (std::size_t i = 0; const Index row : rows_) {
        const std::span<const double> outputs = trial.scores.row(i++);
        if (examples_.regression()) {
            trial.merits.push_back(-std::pow(outputs.front() - examples_.values[row], 2));
            trial.loss -= examples_.weights[row] * trial.merits.back();
        } else {
            const std::vector<Index> labels = rule.labels(outputs);
            const auto right =
                std::ranges::count_if(labels, [&](Index c) { return examples_.has(row, c); });
            const std::size_t both = labels.size() + examples_.classes.row(row).size();
            trial.merits.push_back(both == 0 ? 1 : ratio(2 * right, both));
            trial.loss += examples_.weights[row] * brier_score(examples_, row, outputs);
        }
        trial.merit += examples_.weights[row] * trial.merits.back();
        total += examples_.weights[row];
    }
    trial.merit = std::isnan(trial.merit) ? -INFINITY : trial.merit / total;
    trial.loss = std::isnan(trial.loss) ? INFINITY : trial.loss / total;
}

const Validation::Trial& Validation::trial_of(const Setting& setting) const {
    return *std::ranges::find(trials_, setting, &Trial::setting);
}

Setting Validation::best(Order order) const {
    const auto rank = [&](const Trial& trial) {
        return std::tuple(-trial.merit, order == Order::merit ? 0 : trial.loss, trial.setting.cost,
                          trial.setting.gamma);
    };
    return std::ranges::min_element(trials_, {}, rank)->setting;
}

Setting Validation::surer_of(const Setting& usual, const Setting& other) const {
    const std::vector<double>& before = trial_of(usual).merits;
    const std::vector<double>& after = trial_of(other).merits;
    double gain = 0;
    double variance = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
        const double difference = examples_.weights[rows_[i]] * (after[i] - before[i]);
        gain += difference;
        variance += difference * difference;
    }
    return gain > 1.5 * std::sqrt(variance) ? other : usual;
}

HeldOut Validation::held_out(const Setting& setting) const {
    return {.examples = examples_, .rows = rows_, .scores = trial_of(setting).scores};
}

SearchResult Validation::grid() const {
    SearchResult result{
        .metric = metric_for(examples_),
        .folds = rows_.size() == split_.folds.front().size() && rows_.size() == examples_.size()
                     ? rows_.size()
                     : split_.folds.size()};
    std::vector<const Trial*> trials;
    trials.reserve(trials_.size());
    for (const Trial& trial : trials_) trials.push_back(&trial);
    std::ranges::stable_sort(
        trials, {}, [](const Trial* trial) { return std::pair(-trial->merit, trial->loss); });
    for (const Trial* trial : trials) {
        if (result.find(trial->setting.cost, trial->setting.gamma)) continue;
        result.cells.push_back({.cost = trial->setting.cost,
                                .gamma = trial->setting.gamma,
                                .score = std::abs(trial->merit),
                                .loss = trial->loss});
    }
    return result;
}

std::vector<Suspect> find_suspects(const HeldOut& held_out, const DecisionRule& rule) {
    constexpr double sure = 0.75;
    std::vector<Suspect> suspects;
    for (std::size_t i = 0; const Index row : held_out.rows) {
        std::vector<double> scores = rule.scores(held_out.scores.row(i++));
        double own = 1;
        for (const Index c : held_out.examples.classes.row(row).columns)
            own = std::min(own, std::exchange(scores[c], 0));
        const Index other = std::ranges::max_element(scores) - scores.begin();
        if (scores[other] >= sure)
            suspects.push_back(
                {.row = row, .suggested = other, .score = scores[other], .own_score = own});
    }
    std::ranges::stable_sort(
        suspects, {}, [](const Suspect& suspect) { return suspect.own_score - suspect.score; });
    return suspects;
}

}  // namespace lexatlas
