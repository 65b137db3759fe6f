#include "pipeline/libsvm_problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "compute/schedule/sharing.hpp"
#include "svm/smo/cross_validation.hpp"

namespace lexatlas {
namespace {

/// Numbers the classes in order of appearance, except that +1 comes before -1 where those are all.
std::vector<Index> number_classes(const LibsvmData& data, std::vector<int>& labels) {
    std::unordered_map<int, Index> numbers;
    std::vector<Index> classes;
    for (const double label : data.labels) {
        if (label != std::trunc(label) || std::abs(label) > INT32_MAX) {
            throw Error(fmt::format(
                "{}: record {} has the label {}, but a class must be a 32-bit integer; renumber "
                "the classes, use `lexatlas train`, or give -s 3 for regression",
                data.name, classes.size() + 1, label));
        }
        const auto [entry, added] = numbers.emplace(static_cast<int>(label), labels.size());
        if (added) labels.push_back(entry->first);
        classes.push_back(entry->second);
    }
    if (labels == std::vector{-1, 1}) {
        labels = {1, -1};
        for (Index& c : classes) c = 1 - c;
    }
    return classes;
}

/// From a class's number, or a regression's value, to what LIBSVM prints.
double label_of(SvmType type, std::span<const int> labels, double class_or_value) {
    if (regresses(type)) return class_or_value;
    return classifies(type) ? labels[static_cast<Index>(class_or_value)] : 1 - 2 * class_or_value;
}

}  // namespace

LibsvmData LibsvmData::read(const Path& path, const WorkForecast& forecast, Context& context) {
    Reader reader({.paths = {path}, .format = InputFormat::libsvm}, LabelUse::required,
                  context.journal, context.seed);
    const Collection collection =
        read_collection(reader, {}, {.purpose = Purpose::classify, .forecast = forecast}, context);
    if (!reader.holds_vectors())
        throw Error(fmt::format("{}: is a folder; name a file of LIBSVM data", reader.name()));
    LibsvmData data{.name = reader.name(), .vectors = collection.vectors};
    const StringList& labels = collection.records.labels;
    for (std::size_t row = 0; row < labels.size(); ++row)
        data.labels.push_back(parse_number(labels[row]).value_or(0));
    return data;
}

LibsvmProblem::LibsvmProblem(LibsvmData data, const LibsvmSettings& settings, Journal& journal)
    : data_(std::move(data)), parameters_(settings.parameters), probability_(settings.probability) {
    const std::size_t width = data_.vectors->shape().width;
    if (parameters_.kernel.gamma == 0 && width > 1)
        parameters_.kernel.gamma = 1 / static_cast<double>(width - 1);
    const std::vector<Index> classes = classifies(parameters_.type)
                                           ? number_classes(data_, labels_)
                                           : std::vector<Index>(data_.labels.size());
    set_ = TrainingSet::sorted(data_.vectors, classes, std::max<std::size_t>(labels_.size(), 1),
                               data_.labels);
    check_trainable(set_, parameters_, data_.name);

    parameters_.class_weights.assign(set_.classes(), 1);
    for (const auto& [label, weight] : settings.weights) {
        const auto found = std::ranges::find(labels_, label);
        if (found == labels_.end()) {
            journal.warn(fmt::format("-w{0}: no class has the label {0}", label));
        } else {
            parameters_.class_weights[found - labels_.begin()] *= weight;
        }
    }
}

std::pair<LibsvmModel, std::vector<Solution>> LibsvmProblem::train(Context& context) const {
    FoldDealer dealer(context.seed);
    Fit fit = fit_machine(set_, parameters_, probability_ ? &dealer : nullptr, context);
    return {LibsvmModel{.machine = std::move(fit.machine), .labels = labels_},
            std::move(fit.solutions)};
}

/// Each fold draws its own calibration folds from its rows in the order dealt, so the folds cannot
/// be one batch.
Scores LibsvmProblem::validate_with_probabilities(const SvmParameters& cell, std::size_t folds,
                                                  Context& context) const {
    FoldDealer dealer(context.seed);
    const Folds dealt = deal_folds(set_, cell.type, folds, dealer);
    Scores votes;
    for (const std::vector<Index>& held_out : dealt) {
        std::vector<Index> rows;
        for (const std::vector<Index>& fold : dealt) {
            if (&fold != &held_out) rows.insert(rows.end(), fold.begin(), fold.end());
        }
        std::vector<Index> classes(rows.size());
        std::ranges::transform(rows, classes.begin(),
                               [&](Index row) { return set_.class_of(row); });
        const Fit fit = fit_machine(
            TrainingSet::sorted(select_rows(set_.vectors, rows), classes, set_.classes()), cell,
            &dealer, context);
        const std::size_t first = votes.rows();
        votes.values.resize(first + held_out.size());
        const auto record = [&](std::size_t i, const Verdict& verdict) {
            votes.values[first + i] = verdict.class_number;
        };
        fit.machine.predict(select_rows(set_.vectors, held_out), true, record, context);
    }
    return votes;
}

std::vector<std::vector<double>> LibsvmProblem::cross_validate(std::span<const SvmParameters> cells,
                                                               std::size_t folds,
                                                               Context& context) const {
    if (folds > set_.size()) {
        context.journal.warn(fmt::format("{} folds are more than the {}; leaving one out at a time",
                                         folds, counted(set_.size(), "row")));
    }
    FoldDealer dealer(context.seed);
    const Folds dealt = deal_folds(set_, parameters_.type, folds, dealer);
    std::vector<Scores> votes;
    if (probability_ && classifies(parameters_.type)) {
        for (const SvmParameters& cell : cells)
            votes.push_back(validate_with_probabilities(cell, folds, context));
    } else {
        votes = lexatlas::cross_validate(set_, cells, dealt, Kept::vote, context);
    }
    std::vector predictions(cells.size(), std::vector<double>(set_.size()));
    for (std::size_t i = 0; const Index row : joined(dealt)) {
        for (std::size_t cell = 0; cell < cells.size(); ++cell)
            predictions[cell][set_.origins[row]] =
                label_of(parameters_.type, labels_, votes[cell].values[i]);
        ++i;
    }
    return predictions;
}

double libsvm_label(SvmType type, std::span<const int> labels, const Verdict& verdict) {
    return label_of(type, labels, regresses(type) ? verdict.score : verdict.class_number);
}

LibsvmScores::LibsvmScores(std::span<const double> predictions, std::span<const double> labels)
    : total(labels.size()) {
    const auto count = static_cast<double>(total);
    const double mean_prediction =
        std::accumulate(predictions.begin(), predictions.end(), 0.0) / count;
    const double mean_label = std::accumulate(labels.begin(), labels.end(), 0.0) / count;
    double covariance = 0;
    double prediction_variance = 0;
    double label_variance = 0;
    for (std::size_t i = 0; i < total; ++i) {
        correct += predictions[i] == labels[i] ? 1 : 0;
        mean_squared_error += std::pow(predictions[i] - labels[i], 2) / count;
        covariance += (predictions[i] - mean_prediction) * (labels[i] - mean_label);
        prediction_variance += std::pow(predictions[i] - mean_prediction, 2);
        label_variance += std::pow(labels[i] - mean_label, 2);
    }
    squared_correlation = covariance * covariance / (prediction_variance * label_variance);
}

}  // namespace lexatlas
