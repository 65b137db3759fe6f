#include "svm/cross_validation.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "svm/decisions.hpp"
#include "svm/subproblems.hpp"

namespace lexatlas {
namespace {

/// The coefficients of one batch of cells, which bounds the host's memory.
constexpr std::size_t most_coefficients = std::size_t{1} << 27;

void validate_batch(const TrainingSet& data, std::span<const SvmParameters> cells,
                    const Folds& folds, std::span<const std::vector<Subproblem>> fold_pairs,
                    std::span<std::vector<double>> predictions, Context& context) {
    std::vector<Subproblem> subproblems;
    for (const SvmParameters& cell : cells) {
        const auto parameters = std::make_shared<const SvmParameters>(cell);
        for (const std::vector<Subproblem>& pairs : fold_pairs) {
            for (const Subproblem& pair : pairs)
                subproblems.emplace_back(pair).parameters = parameters;
        }
    }
    const std::vector<Solution> solutions = solve_subproblems(data, subproblems, context);

    const std::size_t pairs = fold_pairs.front().size();
    const bool regression = regresses(cells.front().type);
    for (std::size_t fold = 0; fold < folds.size(); ++fold) {
        std::vector<Decider> deciders(cells.size());
        parallel_for(cells.size(), [&](std::size_t cell) {
            const std::size_t first = (cell * folds.size() + fold) * pairs;
            deciders[cell] = assemble(data, std::span(subproblems).subspan(first, pairs),
                                      std::span(solutions).subspan(first));
        });
        const auto record = [&](std::size_t cell, std::size_t row,
                                std::span<const double> decisions) {
            predictions[cell][folds[fold][row]] =
                regression ? decisions.front()
                           : vote(decisions, deciders[cell].expansion->classes());
        };
        decide(deciders, data.vectors, host_rows(select_rows(data.vectors->host(), folds[fold])),
               record, context);
    }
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
        validate_batch(data, cells.subspan(first, std::min(together, cells.size() - first)), folds,
                       fold_pairs, std::span(predictions).subspan(first), context);
    }
    return predictions;
}

double validation_score(const TrainingSet& data, SvmType type,
                        std::span<const double> predictions) {
    double sum = 0;
    for (Index row = 0; row < data.size(); ++row) {
        if (regresses(type)) {
            sum += std::pow(predictions[row] - data.targets[row], 2);
        } else if (predictions[row] == data.class_of(row)) {
            sum += 1;
        }
    }
    return sum / static_cast<double>(data.size());
}

}  // namespace lexatlas
