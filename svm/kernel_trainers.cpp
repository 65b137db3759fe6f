#include "svm/kernel_trainers.hpp"

#include <numeric>

#include "core/names.hpp"
#include "core/random.hpp"
#include "svm/folds.hpp"
#include "svm/kernel_expansion.hpp"
#include "svm/linear_model.hpp"
#include "svm/linear_program.hpp"

namespace lexatlas {
namespace {

/// Trains on some of the examples, one setting at a time.
class SubsetTrainer : public Trainer {
public:
    SubsetTrainer(const Examples& examples, const KernelTraining& options, Context& context)
        : examples_(examples), options_(options), context_(context) {}

    std::vector<Scores> validate(std::span<const Index> held_out,
                                 std::span<const Setting> settings) override {
        const std::vector<Index> rows = all_but(held_out, examples_.size());
        const Rows vectors = vectors_of(rows);
        const Rows tested = vectors_of(held_out);
        std::vector<Scores> results;
        for (const Setting& setting : settings)
            results.push_back(train(rows, vectors, setting).scorer->score_all(tested, context_));
        return results;
    }
    Trained fit(const Setting& setting) override {
        return train(sequence(examples_.size()), examples_.vectors, setting);
    }

protected:
    virtual Trained train(std::span<const Index> rows, const Rows& vectors,
                          const Setting& setting) = 0;

    [[nodiscard]] Rows vectors_of(std::span<const Index> rows) const {
        return host_rows(select_rows(examples_.vectors->host(), rows));
    }
    [[nodiscard]] double target(Index row, std::size_t output) const {
        if (examples_.regression()) return examples_.values[row];
        return examples_.has(row, examples_.class_of_output(output)) ? 1 : -1;
    }
    [[nodiscard]] Kernel kernel(const Setting& setting) const {
        Kernel chosen = options_.kernel;
        chosen.gamma = setting.gamma;
        return chosen;
    }

    const Examples& examples_;
    KernelTraining options_;
    Context& context_;
};

class LeastSquaresTrainer final : public SubsetTrainer {
public:
    using SubsetTrainer::SubsetTrainer;

    std::vector<Scores> validate(std::span<const Index> held_out,
                                 std::span<const Setting> settings) override {
        if (held_out.size() < examples_.size()) return SubsetTrainer::validate(held_out, settings);
        std::vector<Scores> results(settings.size(), {.width = examples_.outputs()});
        for (std::size_t s = 0; s < settings.size(); ++s) {
            LeastSquares problem = problem_of(held_out, examples_.vectors, settings[s]);
            problem.leave_one_out = true;
            const std::vector<double> left_out = solve(problem, context_).left_out;
            for (std::size_t at = 0; at < left_out.size(); ++at)
                results[s].values.push_back(
                    left_out[at % problem.outputs() * problem.size() + at / problem.outputs()]);
        }
        return results;
    }

protected:
    [[nodiscard]] LeastSquares problem_of(std::span<const Index> rows, const Rows& vectors,
                                          const Setting& setting) const {
        LeastSquares problem{.kernel = kernel(setting),
                             .vectors = vectors,
                             .method = options_.method,
                             .tolerance = options_.tolerance};
        for (const Index row : rows)
            problem.ridge.push_back(1 / (setting.cost * examples_.weights[row]));
        for (std::size_t k = 0; k < examples_.outputs(); ++k) {
            for (const Index row : rows) problem.targets.push_back(target(row, k));
        }
        return problem;
    }

    Trained train(std::span<const Index> rows, const Rows& vectors,
                  const Setting& setting) override {
        const LeastSquares problem = problem_of(rows, vectors, setting);
        LeastSquaresFit fit = solve(problem, context_);
        Trained trained{.facts = {{"method", name_of(fit.method)}}};
        if (fit.method != Method::cholesky)
            trained.facts.insert(trained.facts.end(),
                                 {{"iterations", fit.iterations}, {"residual", fit.residual}});
        // |w|^2 / 2 + C sum of e_i^2 / 2 = a . y / 2
        for (std::size_t first = 0; first < problem.targets.size(); first += rows.size()) {
            const double* targets = &problem.targets[first];
            trained.objectives.push_back(
                std::inner_product(targets, targets + rows.size(), &fit.coefficients[first], 0.0) /
                2);
        }
        trained.scorer = std::make_shared<KernelExpansion>(
            problem.kernel, vectors, std::move(fit.coefficients), std::move(fit.biases));
        return trained;
    }
};

/// Only the examples that some output uses are kept.
std::shared_ptr<const Scorer> expansion_of(const LinearProgram& program,
                                           const SparseMatrix& weights) {
    const SparseMatrix by_example = transpose(weights);
    std::vector<Index> used = sequence(by_example.rows() - 1);
    std::erase_if(used, [&](Index example) { return by_example.row(example).empty(); });
    std::vector<double> coefficients(weights.rows() * used.size());
    std::vector<double> biases(weights.rows());
    for (std::size_t s = 0; s <= used.size(); ++s) {
        const SparseRow row = by_example.row(s < used.size() ? used[s] : by_example.rows() - 1);
        for (std::size_t i = 0; i < row.size(); ++i)
            (s < used.size() ? coefficients[row.columns[i] * used.size() + s]
                             : biases[row.columns[i]]) = row.values[i];
    }
    return std::make_shared<KernelExpansion>(program.kernel,
                                             host_rows(select_rows(program.vectors->host(), used)),
                                             std::move(coefficients), std::move(biases));
}

class LpTrainer final : public SubsetTrainer {
public:
    using SubsetTrainer::SubsetTrainer;

protected:
    Trained train(std::span<const Index> rows, const Rows& vectors,
                  const Setting& setting) override {
        LinearProgram program{.kernel = kernel(setting), .vectors = vectors};
        program.tolerance = options_.tolerance.value_or(program.tolerance);
        for (std::size_t k = 0; k < examples_.outputs(); ++k) {
            std::vector<double>& costs = program.signed_costs.emplace_back();
            for (const Index row : rows)
                costs.push_back(target(row, k) * setting.cost * examples_.weights[row]);
        }
        LinearProgramFit fit = solve(program, context_);
        return {.scorer = program.kernel.type == KernelType::linear
                              ? std::make_shared<LinearModel>(transpose(fit.weights))
                              : expansion_of(program, fit.weights),
                .objectives = std::move(fit.objectives),
                .facts = {{"gap", fit.gap}}};
    }
};

}  // namespace

std::unique_ptr<Trainer> make_least_squares_trainer(const Examples& examples,
                                                    const KernelTraining& options,
                                                    Context& context) {
    return std::make_unique<LeastSquaresTrainer>(examples, options, context);
}

std::unique_ptr<Trainer> make_lp_trainer(const Examples& examples, const KernelTraining& options,
                                         Context& context) {
    return std::make_unique<LpTrainer>(examples, options, context);
}

}  // namespace lexatlas
