#include "svm/selection/evaluation.hpp"

#include <array>
#include <cmath>

#include "core/statistics.hpp"

namespace lexatlas {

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
    Json::Array rows;
    for (const Coverage& row : coverage())
        rows.emplace_back(Json::Object{{"min_score", row.min_score},
                                       {"coverage", row.coverage},
                                       {"precision", row.precision}});
    return Json::Object{{"documents", documents},
                        {"accuracy", tally.accuracy()},
                        {"micro_f1", tally.micro_f1()},
                        {"macro_f1", tally.macro_f1()},
                        {"calibration_error", calibrated ? Json(calibration_error()) : Json()},
                        {"classes", std::move(classes)},
                        {"coverage", std::move(rows)},
                        {"confusion", Json::Object{{"labels", labels}, {"matrix", matrix}}}};
}

}  // namespace lexatlas
