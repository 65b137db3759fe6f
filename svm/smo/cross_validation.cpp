#include "svm/smo/cross_validation.hpp"

#include <algorithm>

#include "compute/schedule/sharing.hpp"
#include "svm/smo/decisions.hpp"
#include "svm/smo/subproblems.hpp"

namespace lexatlas {
namespace {

/// The coefficients of one batch of cells, which bounds the host's memory.
constexpr std::size_t most_coefficients = std::size_t{1} << 27;

std::size_t width_of(Kept kept, const TrainingSet& data) {
    return kept == Kept::outputs && data.classes() > 2 ? data.classes() : 1;
}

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

    /// Appends rows x cells x what is kept.
    void predict(std::size_t fold, std::span<const Index> rows, Kept kept, Device& device,
                 std::vector<double>& predictions) const {
        std::vector<Decider> deciders(cells_.size());
        parallel_for(cells_.size(), [&](std::size_t cell) {
            const std::size_t first = (cell * folds_ + fold) * pairs_;
            deciders[cell] = assemble(data_, std::span(subproblems_).subspan(first, pairs_),
                                      std::span(solutions_).subspan(first));
        });
        const SvmType type = cells_.front().type;
        const std::size_t width = width_of(kept, data_);
        const std::size_t first = predictions.size();
        predictions.resize(first + rows.size() * cells_.size() * width);
        const auto record = [&](std::size_t cell, std::size_t row,
                                std::span<const double> decisions) {
            const std::span place(&predictions[first + (row * cells_.size() + cell) * width],
                                  width);
            if (kept == Kept::vote && !regresses(type)) {
                place.front() = vote(decisions, deciders[cell].expansion->classes());
            } else {
                class_outputs(type, decisions, place);
            }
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
                                   const Folds& folds, Kept kept,
                                   std::span<const std::vector<Subproblem>> fold_pairs,
                                   Context& context) {
    const Machines machines(data, cells, fold_pairs, context);
    const std::size_t classes = std::max<std::size_t>(data.classes(), 2);
    const std::size_t rows = joined(folds).size();
    Tasks tasks = Tasks::even("predict", rows,
                              deciding_work(data.vectors->host(), rows, classes, cells.size()));
    // Assembling and indexing the machines costs as much as a hundred rows.
    tasks.setup_core_seconds = 100 * tasks.core_seconds.front();
    return joined(share(tasks, context, [&](Batch batch, Device& device) {
        std::vector<double> predictions;
        for (std::size_t fold = 0, first = 0; fold < folds.size(); first += folds[fold++].size()) {
            const Batch part = batch.within(first, folds[fold].size());
            if (part.size() > 0)
                machines.predict(fold, std::span(folds[fold]).subspan(part.first, part.size()),
                                 kept, device, predictions);
        }
        return predictions;
    }));
}

}  // namespace

Folds deal_folds(const TrainingSet& data, SvmType type, std::size_t folds, FoldDealer& dealer) {
    if (classifies(type) && folds < data.size()) return dealer.deal(data.class_starts, folds);
    return dealer.deal(data.size(), std::min(folds, data.size()));
}

std::vector<Scores> cross_validate(const TrainingSet& data, std::span<const SvmParameters> cells,
                                   const Folds& folds, Kept kept, Context& context) {
    std::vector<std::vector<Subproblem>> fold_pairs;
    for (const std::vector<Index>& held_out : folds) {
        fold_pairs.push_back(
            pair_subproblems(data, all_but(held_out, data.size()), cells.front().type));
    }
    const std::size_t width = width_of(kept, data);
    std::vector<Scores> results(cells.size(), {.width = width});
    const std::size_t together =
        std::max<std::size_t>(most_coefficients / (folds.size() * data.size() * data.classes()), 1);
    for (std::size_t first = 0; first < cells.size(); first += together) {
        const auto some = cells.subspan(first, std::min(together, cells.size() - first));
        const std::vector<double> found = keep(
            context, [&] { return validate_cells(data, some, folds, kept, fold_pairs, context); });
        parallel_for(some.size(), [&](std::size_t cell) {
            std::vector<double>& values = results[first + cell].values;
            for (std::size_t at = cell * width; at < found.size(); at += some.size() * width)
                values.insert(values.end(), &found[at], &found[at] + width);
        });
    }
    return results;
}

}  // namespace lexatlas
