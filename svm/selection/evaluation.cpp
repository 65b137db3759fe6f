#include "svm/selection/evaluation.hpp"

#include <array>
#include <cmath>

#include "core/statistics.hpp"

namespace lexatlas {
namespace {

/// The number with fewest decimals that is above `low` and at most `high`.
double roundest_within(double low, double high) {
    for (int decimals = 2; decimals <= 15; ++decimals) {
        const double scale = std::pow(10.0, decimals);
        if (const double round = std::floor(high * scale) / scale; round > low && round <= high)
            return round;
    }
    return high;
}

Json coverage_json(std::span<const Evaluation::Coverage> rows) {
    Json::Array items;
    for (const auto [min_score, coverage, precision] : rows)
        items.emplace_back(Json::Object{
            {"min_score", min_score}, {"coverage", coverage}, {"precision", precision}});
    return items;
}

Json thresholds_json(const Evaluation& evaluation) {
    Json::Array items;
    for (std::size_t i = 0; const auto& cut : evaluation.thresholds())
        items.emplace_back(Json::Object{{"wanted", evaluation.wanted_precisions[i++]},
                                        {"min_score", cut ? Json(cut->min_score) : Json()},
                                        {"coverage", cut ? cut->coverage : 0},
                                        {"precision", cut ? Json(cut->precision) : Json()}});
    return items;
}

Json rejection_json(const Evaluation::Rejection& counts) {
    const auto share = [](std::size_t part, std::size_t whole) {
        return whole > 0 ? Json(ratio(part, whole)) : Json();
    };
    return Json::Object{{"rate", counts.rate},
                        {"answered", share(counts.kept, counts.known)},
                        {"accuracy", share(counts.right, counts.kept)},
                        {"outside", counts.outside},
                        {"outside_rejected", share(counts.caught, counts.outside)}};
}

}  // namespace

double Evaluation::calibration_error() const {
    std::array<double, 15> gaps{};
    for (const auto [score, right] : answers)
        gaps.at(static_cast<std::size_t>(std::clamp(score * 15.0, 0.0, 14.0))) +=
            (right ? 1 : 0) - score;
    double sum = 0;
    for (const double gap : gaps) sum += std::abs(gap);
    return ratio(sum, answers.size());
}

std::vector<Evaluation::Coverage> Evaluation::coverage() const {
    const std::vector<double> steps =
        calibrated ? std::vector{0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99}
                   : std::vector{-1.0, -0.5, -0.25, 0.0, 0.25, 0.5, 0.75, 1.0};
    std::vector<Coverage> rows;
    for (const double least : steps) {
        const auto trusted = std::ranges::count_if(
            answers, [&](const Answer& answer) { return answer.score >= least; });
        const auto right = std::ranges::count_if(
            answers, [&](const Answer& answer) { return answer.score >= least && answer.right; });
        if (trusted > 0)
            rows.push_back({.min_score = least,
                            .coverage = ratio(trusted, answers.size()),
                            .precision = ratio(right, trusted)});
    }
    return rows;
}

std::vector<Evaluation::Coverage> Evaluation::cuts() const {
    std::vector<Answer> sorted = answers;
    std::ranges::sort(sorted, std::greater{}, &Answer::score);
    std::vector<Coverage> rows;
    for (std::size_t count = 0, right = 0; const Answer& answer : sorted) {
        right += answer.right ? 1 : 0;
        const double next = ++count < sorted.size() ? sorted[count].score : -INFINITY;
        if (next < answer.score)
            rows.push_back({.min_score = roundest_within(next, answer.score),
                            .coverage = ratio(count, sorted.size()),
                            .precision = ratio(right, count)});
    }
    return rows;
}

std::vector<Evaluation::Coverage> Evaluation::by_share() const {
    const auto twentieths = [](const Coverage& cut) {
        return std::floor(20 * cut.coverage + 1e-9);
    };
    std::vector<Coverage> rows;
    for (const Coverage& cut : cuts()) {
        if (twentieths(cut) > (rows.empty() ? 0 : twentieths(rows.back()))) rows.push_back(cut);
    }
    return rows;
}

std::vector<std::optional<Evaluation::Coverage>> Evaluation::thresholds() const {
    std::vector<std::optional<Coverage>> found(wanted_precisions.size());
    for (const Coverage& cut : cuts()) {
        for (std::size_t i = 0; i < found.size(); ++i) {
            if (cut.precision >= wanted_precisions[i]) found[i] = cut;
        }
    }
    return found;
}

std::vector<std::pair<std::pair<Index, Index>, std::size_t>> Evaluation::commonest_confusions(
    std::size_t count) const {
    std::vector<std::pair<std::pair<Index, Index>, std::size_t>> cells(confusion.begin(),
                                                                       confusion.end());
    std::erase_if(cells, [](const auto& cell) { return cell.first.first == cell.first.second; });
    std::ranges::stable_sort(cells, std::greater{}, [](const auto& cell) { return cell.second; });
    cells.resize(std::min(cells.size(), count));
    return cells;
}

Json Evaluation::to_json() const {
    if (labels.empty()) {
        return Json::Object{{"documents", documents},
                            {"mse", ratio(squared_error, documents)},
                            {"mae", ratio(absolute_error, documents)}};
    }
    Json::Array classes;
    for (std::size_t c = 0; c < tally.classes().size(); ++c) {
        const Tally::Counts& counts = tally.classes()[c];
        if (counts.truly + counts.predicted == 0) continue;
        classes.emplace_back(Json::Object{{"label", labels[c]},
                                          {"precision", ratio(counts.right, counts.predicted)},
                                          {"recall", ratio(counts.right, counts.truly)},
                                          {"f1", counts.f1()},
                                          {"support", std::lround(counts.truly)}});
    }
    std::vector matrix(labels.size(), std::vector<std::size_t>(labels.size()));
    for (const auto& [pair, count] : confusion) matrix[pair.first][pair.second] = count;
    return Json::Object{{"documents", documents},
                        {"accuracy", tally.accuracy()},
                        {"micro_f1", tally.micro_f1()},
                        {"macro_f1", tally.macro_f1()},
                        {"calibration_error", calibrated ? Json(calibration_error()) : Json()},
                        {"classes", std::move(classes)},
                        {"coverage", coverage_json(coverage())},
                        {"by_share", coverage_json(by_share())},
                        {"thresholds", thresholds_json(*this)},
                        {"reject", rejection ? rejection_json(*rejection) : Json()},
                        {"confusion", Json::Object{{"labels", labels}, {"matrix", matrix}}}};
}

}  // namespace lexatlas
