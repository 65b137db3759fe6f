#include "svm/kernel/kernel_trainers.hpp"

#include <numeric>

#include "compute/schedule/sharing.hpp"
#include "core/names.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "svm/kernel/kernel_expansion.hpp"
#include "svm/linear/linear_model.hpp"
#include "svm/lp/linear_program.hpp"
#include "svm/selection/folds.hpp"

namespace lexatlas {
namespace {

/// Trains on some of the examples, one setting at a time.
class SubsetTrainer : public Trainer {
public:
    SubsetTrainer(const Examples& examples, const KernelTraining& options, Context& context)
        : examples_(examples), options_(options), context_(context) {}

    /// Each fold of each setting is a task. A small one keeps neither many cores nor a GPU busy, so
    /// each core takes its own, if the memory holds that many.
    std::vector<Scores> validate(const Folds& folds, std::span<const Setting> settings) override {
        const Work each = work(settings.front());
        const std::size_t count = folds.size() * settings.size();
        Device& cpu = context_.coordinator.cpu();
        const bool small =
            direct_method_fits(examples_.size(), cpu.free_memory() / (3 * thread_count()));
        const Tasks tasks{
            .stage = "train",
            .core_seconds = std::vector(count, each.core_seconds),
            .gpu_cores = small ? std::min(each.gpu_cores, gpu_cores_if_small()) : each.gpu_cores,
            .roles = each.roles,
            .double_share = each.double_share,
            .one_thread_each = small};
        const auto found = joined(share(tasks, context_, [&](Batch batch, Device& device) {
            std::vector<Scores> some(batch.size());
            const auto run = [&](std::size_t i) {
                const std::size_t task = batch.first + i;
                some[i] = test(folds[task % folds.size()], settings[task / folds.size()], device);
            };
            if (small && &device == &cpu) {
                parallel_tasks(some.size(), run);
            } else {
                for (std::size_t i = 0; i < some.size(); ++i) run(i);
            }
            return some;
        }));
        std::vector<Scores> results(settings.size(), {.width = examples_.outputs()});
        for (std::size_t task = 0; task < count; ++task)
            std::ranges::copy(found[task].values,
                              std::back_inserter(results[task / folds.size()].values));
        return results;
    }

    Trained fit(const Setting& setting) override {
        return train(sequence(examples_.size()), examples_.features.joined(), setting, nullptr);
    }

protected:
    /// With no `device`, on any.
    virtual Trained train(std::span<const Index> rows, const Rows& vectors, const Setting& setting,
                          Device* device) = 0;
    /// Of training on all the examples.
    [[nodiscard]] virtual Work work(const Setting& setting) const = 0;
    /// As docs/performance.md measures it beside one core.
    [[nodiscard]] virtual double gpu_cores_if_small() const = 0;

    virtual Scores test(std::span<const Index> held_out, const Setting& setting, Device& device) {
        const std::vector<Index> rows = all_but(held_out, examples_.size());
        return train(rows, vectors_of(rows), setting, &device)
            .scorer->score_all(vectors_of(held_out), device);
    }

    template <class Problem>
    auto solve_on(Device* device, const Problem& problem) {
        return device ? solve(problem, *device, context_.journal) : solve(problem, context_);
    }

    [[nodiscard]] Rows vectors_of(std::span<const Index> rows) const {
        return select_rows(examples_.features.joined(), rows);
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

protected:
    Scores test(std::span<const Index> held_out, const Setting& setting, Device& device) override {
        if (held_out.size() < examples_.size())
            return SubsetTrainer::test(held_out, setting, device);
        LeastSquares problem = problem_of(held_out, examples_.features.joined(), setting);
        problem.leave_one_out = true;
        const std::vector<double> left_out = solve_on(&device, problem).left_out;
        Scores scores{.width = problem.outputs()};
        for (std::size_t at = 0; at < left_out.size(); ++at)
            scores.values.push_back(
                left_out[at % scores.width * problem.size() + at / scores.width]);
        return scores;
    }

    [[nodiscard]] Work work(const Setting& setting) const override {
        return work_of(
            problem_of(sequence(examples_.size()), examples_.features.joined(), setting));
    }
    [[nodiscard]] double gpu_cores_if_small() const override {
        return 1 + std::pow(static_cast<double>(examples_.size()) / 500, 2);
    }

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

    Trained train(std::span<const Index> rows, const Rows& vectors, const Setting& setting,
                  Device* device) override {
        const LeastSquares problem = problem_of(rows, vectors, setting);
        LeastSquaresFit fit = solve_on(device, problem);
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
    return std::make_shared<KernelExpansion>(program.kernel, select_rows(program.vectors, used),
                                             std::move(coefficients), std::move(biases));
}

class LpTrainer final : public SubsetTrainer {
public:
    using SubsetTrainer::SubsetTrainer;

protected:
    [[nodiscard]] LinearProgram program_of(std::span<const Index> rows, const Rows& vectors,
                                           const Setting& setting) const {
        LinearProgram program{.kernel = kernel(setting), .vectors = vectors};
        program.tolerance = options_.tolerance.value_or(program.tolerance);
        for (std::size_t k = 0; k < examples_.outputs(); ++k) {
            std::vector<double>& costs = program.signed_costs.emplace_back();
            for (const Index row : rows)
                costs.push_back(target(row, k) * setting.cost * examples_.weights[row]);
        }
        return program;
    }

    [[nodiscard]] Work work(const Setting& setting) const override {
        return work_of(
            program_of(sequence(examples_.size()), examples_.features.joined(), setting));
    }
    [[nodiscard]] double gpu_cores_if_small() const override { return 3; }

    Trained train(std::span<const Index> rows, const Rows& vectors, const Setting& setting,
                  Device* device) override {
        const LinearProgram program = program_of(rows, vectors, setting);
        LinearProgramFit fit = solve_on(device, program);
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
