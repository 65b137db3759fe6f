#include "svm/smo/one_against_one.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "compute/ops/arithmetic.hpp"
#include "core/parallel.hpp"

namespace lexatlas {

std::vector<Subproblem> pair_subproblems(const TrainingSet& data, std::span<const Index> rows,
                                         SvmType type) {
    if (!classifies(type)) {
        return {{.examples = std::make_shared<QpVariables>(
                     QpVariables{.rows = {rows.begin(), rows.end()},
                                 .signs = std::vector<std::int8_t>(rows.size(), 1),
                                 .weights = data.weights_of(rows)})}};
    }
    std::vector<Subproblem> subproblems;
    for (Index a = 0; a < data.classes(); ++a) {
        for (Index b = a + 1; b < data.classes(); ++b) subproblems.push_back({.classes = {a, b}});
    }
    parallel_for(subproblems.size(), [&](std::size_t pair) {
        auto examples = std::make_shared<QpVariables>();
        for (std::int8_t sign = 1; const Index c : subproblems[pair].classes) {
            examples->rows.insert(examples->rows.end(),
                                  std::ranges::lower_bound(rows, data.class_starts[c]),
                                  std::ranges::lower_bound(rows, data.class_starts[c + 1]));
            examples->signs.resize(examples->rows.size(), std::exchange(sign, -1));
        }
        examples->weights = data.weights_of(examples->rows);
        subproblems[pair].examples = std::move(examples);
    });
    return subproblems;
}

Decider assemble(const TrainingSet& data, std::span<const Subproblem> subproblems,
                 std::span<const Solution> solutions) {
    const auto for_each_support_vector = [&](std::size_t pair, const auto& visit) {
        const QpVariables& examples = *subproblems[pair].examples;
        for (std::size_t i = 0; i < examples.rows.size(); ++i) {
            const double coefficient = solutions[pair].coefficients[i];
            if (coefficient != 0) visit(examples.rows[i], examples.signs[i], coefficient);
        }
    };
    std::vector<Index> places(data.size(), no_index);
    Decider decider;
    decider.rho.resize(subproblems.size());
    parallel_for(subproblems.size(), [&](std::size_t pair) {
        decider.rho[pair] = solutions[pair].rho;
        for_each_support_vector(pair, [&](Index row, int, double) {
            const std::atomic_ref place(places[row]);
            if (place.load(std::memory_order_relaxed) != 0)
                place.store(0, std::memory_order_relaxed);
        });
    });

    const auto expansion = std::make_shared<Expansion>();
    expansion->class_starts = {0};
    for (std::size_t c = 0; c < data.classes(); ++c) {
        for (Index row = data.class_starts[c]; row < data.class_starts[c + 1]; ++row) {
            if (places[row] == no_index) continue;
            places[row] = expansion->columns.size();
            expansion->columns.push_back(row);
        }
        expansion->class_starts.push_back(expansion->columns.size());
    }
    if (data.classes() == 1) expansion->class_starts.push_back(expansion->columns.size());

    const std::size_t others = expansion->classes() - 1;
    expansion->kernel = subproblems.front().parameters->kernel;
    expansion->coefficients.resize(expansion->columns.size() * others);
    parallel_for(expansion->columns.size(), [&](std::size_t s) {
        std::fill_n(&expansion->coefficients[s * others], others, 0.0);
    });
    parallel_for(subproblems.size(), [&](std::size_t pair) {
        const Index a = subproblems[pair].classes[0];
        const Index b = std::max<Index>(subproblems[pair].classes[1], 1);
        for_each_support_vector(pair, [&](Index row, int sign, double coefficient) {
            expansion->coefficients[places[row] * others + (sign > 0 ? b - 1 : a)] = coefficient;
        });
    });
    decider.expansion = expansion;
    return decider;
}

Index vote(std::span<const double> decisions, std::size_t classes) {
    std::vector<Index> votes(classes);
    for (std::size_t a = 0, pair = 0; a < classes; ++a) {
        for (std::size_t b = a + 1; b < classes; ++b) ++votes[decisions[pair++] > 0 ? a : b];
    }
    return std::ranges::max_element(votes) - votes.begin();
}

double winning_margin(std::span<const double> decisions, std::size_t classes, Index winner) {
    double least = INFINITY;
    for (std::size_t k = 0; k + 1 < classes; ++k) {
        const double decision = decisions[pair_of_coefficient(winner, k, classes)];
        least = std::min(least, k < winner ? -decision : decision);
    }
    return least;
}

void class_outputs(SvmType type, std::span<const double> decisions, std::span<double> outputs) {
    if (outputs.size() == 1) {
        outputs.front() = regresses(type) ? decisions.front() : -decisions.front();
        return;
    }
    for (Index c = 0; c < outputs.size(); ++c)
        outputs[c] = winning_margin(decisions, outputs.size(), c);
    const double highest = std::ranges::max(outputs);
    const Index winner = highest > 0 ? std::ranges::max_element(outputs) - outputs.begin()
                                     : vote(decisions, outputs.size());
    for (double& output : outputs) output = highest + 2 * std::min(output, -1e-6);
    outputs[winner] = highest;
}

}  // namespace lexatlas
