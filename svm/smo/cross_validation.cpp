#include "svm/smo/cross_validation.hpp"

#include <algorithm>
#include <cmath>

#include "compute/schedule/sharing.hpp"
#include "core/random.hpp"
#include "svm/smo/decisions.hpp"
#include "svm/smo/subproblems.hpp"

namespace lexatlas {
namespace {

/// The coefficients of one batch of cells, which bounds the host's memory.
constexpr std::size_t most_coefficients = std::size_t{1} << 27;

/// All folds of some cells, solved.
class Machines {
public:
    Machines(const TrainingSet& data, std::span<const SvmParameters> cells,
             std::span<const std::vector<Subproblem>> fold_pairs, Context& context)
        : data_(data), cells_(cells), folds_(fold_pairs.size()), pairs_(fold_pairs.front().size()) {
        for (const SvmParameters& cell : cells) {
            const auto parameters = std::make_shared<const SvmParameters>(cell);
            for (const std::vector<Subproblem>& pairs : fold_pairs) {
                for (const Subproblem& pair : pairs)
                    subproblems_.emplace_back(pair).parameters = parameters;
            }
        }
        solutions_ = solve_subproblems(data, subproblems_, context);
    }

    /// Appends rows x cells predictions.
    void predict(std::size_t fold, std::span<const Index> rows, Device& device,
                 std::vector<double>& predictions) const {
        std::vector<Decider> deciders(cells_.size());
        parallel_for(cells_.size(), [&](std::size_t cell) {
            const std::size_t first = (cell * folds_ + fold) * pairs_;
            deciders[cell] = assemble(data_, std::span(subproblems_).subspan(first, pairs_),
                                      std::span(solutions_).subspan(first));
        });
        const std::size_t first = predictions.size();
        predictions.resize(first + rows.size() * cells_.size());
        const auto record = [&](std::size_t cell, std::size_t row,
                                std::span<const double> decisions) {
            predictions[first + row * cells_.size() + cell] =
                regresses(cells_.front().type)
                    ? decisions.front()
                    : vote(decisions, deciders[cell].expansion->classes());
        };
        decide(deciders, data_.vectors, select_rows(data_.vectors, rows), record, device);
    }

private:
    const TrainingSet& data_;
    std::span<const SvmParameters> cells_;
    std::size_t folds_;
    std::size_t pairs_;
    std::vector<Subproblem> subproblems_;
    std::vector<Solution> solutions_;
};

/// Held-out rows, fold by fold, x cells. Each row is a task.
std::vector<double> validate_cells(const TrainingSet& data, std::span<const SvmParameters> cells,
                                   const Folds& folds,
                                   std::span<const std::vector<Subproblem>> fold_pairs,
                                   Context& context) {
    const Machines machines(data, cells, fold_pairs, context);
    const std::size_t classes = std::max<std::size_t>(data.classes(), 2);
    Tasks tasks =
        Tasks::even("predict", data.size(),
                    deciding_work(data.vectors->host(), data.size(), classes, cells.size()));
    // Assembling and indexing the machines costs as much as a hundred rows.
    tasks.setup_core_seconds = 100 * tasks.core_seconds.front();
    return joined(share(tasks, context, [&](Batch batch, Device& device) {
        std::vector<double> predictions;
        for (std::size_t fold = 0, first = 0; fold < folds.size(); first += folds[fold++].size()) {
            const Batch part = batch.within(first, folds[fold].size());
            if (part.size() > 0)
                machines.predict(fold, std::span(folds[fold]).subspan(part.first, part.size()),
                                 device, predictions);
        }
        return predictions;
    }));
}

}  // namespace

Folds deal_folds(const TrainingSet& data, SvmType type, std::size_t folds, FoldDealer& dealer) {
    if (classifies(type) && folds < data.size()) return dealer.deal(data.class_starts, folds);
    return dealer.deal(data.size(), std::min(folds, data.size()));
}

std::vector<std::vector<double>> cross_validate(const TrainingSet& data,
                                                std::span<const SvmParameters> cells,
                                                const Folds& folds, Context& context) {
    std::vector<std::vector<Subproblem>> fold_pairs;
    for (const std::vector<Index>& held_out : folds) {
        fold_pairs.push_back(
            pair_subproblems(data, all_but(held_out, data.size()), cells.front().type));
    }
    std::vector predictions(cells.size(), std::vector<double>(data.size()));
    const std::size_t together =
        std::max<std::size_t>(most_coefficients / (folds.size() * data.size() * data.classes()), 1);
    for (std::size_t first = 0; first < cells.size(); first += together) {
        const auto some = cells.subspan(first, std::min(together, cells.size() - first));
        const std::vector<double> found =
            keep(context, [&] { return validate_cells(data, some, folds, fold_pairs, context); });
        for (std::size_t at = 0; const Index row : joined(folds)) {
            for (std::size_t cell = 0; cell < some.size(); ++cell)
                predictions[first + cell][row] = found[at++];
        }
    }
    return predictions;
}

double validation_score(const TrainingSet& data, const SvmParameters& parameters,
                        std::span<const double> predictions) {
    double sum = 0;
    double total = 0;
    for (Index row = 0; row < data.size(); ++row) {
        const double weight = parameters.weight_of(data.class_of(row));
        total += weight;
        if (regresses(parameters.type)) {
            sum += std::pow(predictions[row] - data.targets[row], 2);
        } else if (predictions[row] == data.class_of(row)) {
            sum += weight;
        }
    }
    return sum / total;
}

}  // namespace lexatlas
