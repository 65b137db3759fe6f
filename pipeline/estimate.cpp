#include "pipeline/estimate.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/random.hpp"
#include "svm/selection/tally.hpp"

namespace lexatlas {
namespace {

Index commonest_class(const Examples& examples) {
    const std::vector<double> sizes = examples.class_sizes();
    return std::ranges::max_element(sizes) - sizes.begin();
}

/// What the commonest class alone would get on some rows.
std::pair<double, std::string> baseline_on(std::span<const Index> rows, const FitRequest& request) {
    const Examples& examples = request.examples;
    const Index commonest = commonest_class(examples);
    Tally tally;
    for (const Index row : rows)
        tally.add(examples.classes.row(row).columns, {&commonest, 1}, examples.count(row));
    const double score = examples.multi_label ? tally.micro_f1() : tally.accuracy();
    return {score, fmt::format("Majority-class baseline: {}, by always answering \"{}\"\n",
                               examples.multi_label ? fmt::format("micro F1 {:.3f}", score)
                                                    : fmt::format("{:.1f}%", 100 * score),
                               printable(request.classes[commonest]))};
}

/// Half of a 95% interval (Agresti and Coull 1998), which is not 0 for a perfect record. Uneven
/// counts tell as much as fewer even ones would (Kish 1965).
double margin_of(double accuracy, const HeldOut& held_out) {
    double sum = 0;
    double squares = 0;
    for (const Index row : held_out.rows) {
        sum += held_out.examples.count(row);
        squares += std::pow(held_out.examples.count(row), 2);
    }
    const double cases = sum * sum / squares;
    const double share = (accuracy * cases + 2) / (cases + 4);
    return 1.96 * std::sqrt(share * (1 - share) / (cases + 4));
}

std::string judge_classes(const FitRequest& request, const HeldOut& held_out,
                          const DecisionRule& rule, Json::Object& figures) {
    const Examples& examples = request.examples;
    const std::vector commonest{commonest_class(examples)};
    Tally tally;
    Tally weighted;
    for (std::size_t i = 0; i < held_out.rows.size(); ++i) {
        const Index row = held_out.rows[i];
        // The machine is not asked about a text with no feature.
        const bool blank = request.texts && examples.features.is_blank(row);
        const std::vector<Index> labels = blank ? commonest : rule.labels(held_out.scores.row(i));
        tally.add(examples.classes.row(row).columns, labels, examples.count(row));
        weighted.add(examples.classes.row(row).columns, labels, examples.weights[row]);
    }
    const double accuracy = tally.accuracy();
    figures = {
        {"accuracy", accuracy}, {"micro_f1", tally.micro_f1()}, {"macro_f1", tally.macro_f1()}};
    if (examples.multi_label)
        return fmt::format("micro F1 {:.3f}, macro F1 {:.3f}", tally.micro_f1(), tally.macro_f1());
    std::string text = fmt::format(
        "{} {:.1f}% ± {:.1f}", request.options.labels_from ? "agreement with the map" : "accuracy",
        100 * accuracy, 100 * margin_of(accuracy, held_out));
    if (std::ranges::min(request.class_weights) < std::ranges::max(request.class_weights)) {
        figures.emplace_back("weighted_accuracy", weighted.accuracy());
        text += fmt::format(", weighted accuracy {:.1f}%", 100 * weighted.accuracy());
    }
    return text;
}

}  // namespace

Estimate estimate_from(const FitRequest& request, const Validation& validation,
                       const Setting& setting, const DecisionRule& rule) {
    const HeldOut held_out = validation.held_out(setting);
    const std::string& split = validation.split().description;
    Json::Object figures;
    std::string result;
    std::string baseline;
    if (request.examples.regression()) {
        figures.emplace_back("mse", validation.loss(setting));
        result = fmt::format("mean squared error {:.4g}", validation.loss(setting));
    } else {
        result = judge_classes(request, held_out, rule, figures);
        const auto [score, line] = baseline_on(held_out.rows, request);
        figures.emplace_back("baseline", score);
        baseline = line;
    }
    figures.insert(figures.end(), {{"examples", held_out.rows.size()}, {"split", split}});
    if (request.options.labels_from) figures.emplace_back("against", "map");
    return {.figures = std::move(figures),
            .text = fmt::format("Held-out {}, on {}: {}\n{}", result,
                                counted(held_out.rows.size(), "example"), split, baseline)};
}

Estimate baseline_alone(const FitRequest& request) {
    if (request.examples.regression() || request.examples.size() == 0) return {};
    return {.text = baseline_on(sequence(request.examples.size()), request).second};
}

}  // namespace lexatlas
