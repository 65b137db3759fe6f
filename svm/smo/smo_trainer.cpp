#include "svm/smo/smo_trainer.hpp"

#include "core/random.hpp"
#include "svm/kernel/kernel_expansion.hpp"
#include "svm/smo/cross_validation.hpp"
#include "svm/smo/fitting.hpp"
#include "svm/smo/subproblems.hpp"

namespace lexatlas {
namespace {

SvmParameters with_setting(SvmParameters parameters, const Setting& setting) {
    parameters.cost = setting.cost;
    parameters.kernel.gamma = setting.gamma;
    return parameters;
}

/// Unless each example has exactly one class, they are all one, and stay in order.
TrainingSet training_set_of(const Examples& examples) {
    const bool exclusive = !examples.regression() && !examples.multi_label;
    const std::vector<Index> zeros(examples.size());
    return TrainingSet::sorted(examples.features.joined(),
                               exclusive ? std::span<const Index>(examples.classes.columns) : zeros,
                               exclusive ? examples.classes.width : 1, examples.values,
                               examples.weights);
}

class OneAgainstOne final : public Trainer {
public:
    OneAgainstOne(const Examples& examples, const SmoOptions& options, Context& context)
        : data_(training_set_of(examples)), options_(options), context_(context) {
        check_trainable(data_, options.parameters, options.source);
    }

    std::vector<Scores> validate(const Folds& folds, std::span<const Setting> settings) override {
        std::vector<Index> places(data_.size());
        for (Index row = 0; row < data_.size(); ++row) places[data_.origins[row]] = row;
        Folds sorted = folds;
        for (std::vector<Index>& fold : sorted) {
            for (Index& row : fold) row = places[row];
        }
        // Large C takes longest, so it starts first.
        std::vector<Index> order = sequence(settings.size());
        std::ranges::stable_sort(order, std::greater{}, [&](Index s) { return settings[s].cost; });
        std::vector<SvmParameters> cells;
        cells.reserve(order.size());
        for (const Index s : order) cells.push_back(with_setting(options_.parameters, settings[s]));

        std::vector<Scores> results(settings.size());
        for (std::size_t cell = 0;
             Scores& scores : cross_validate(data_, cells, sorted, Kept::outputs, context_))
            results[order[cell++]] = std::move(scores);
        return results;
    }

    Trained fit(const Setting& setting) override {
        FoldDealer dealer(context_.seed);
        const bool deals = options_.probability && !classifies(options_.parameters.type);
        Fit fit = fit_machine(data_, with_setting(options_.parameters, setting),
                              deals ? &dealer : nullptr, context_);
        return {.scorer = std::make_shared<KernelMachine>(std::move(fit.machine))};
    }

private:
    TrainingSet data_;
    SmoOptions options_;
    Context& context_;
};

/// All labels and folds of a setting are one batch.
class OneAgainstRest final : public Trainer {
public:
    OneAgainstRest(const Examples& examples, SvmParameters parameters, Context& context)
        : examples_(examples),
          data_(training_set_of(examples)),
          parameters_(std::move(parameters)),
          context_(context) {}

    std::vector<Scores> validate(const Folds& folds, std::span<const Setting> settings) override {
        const std::size_t labels = examples_.outputs();
        std::vector<Scores> results;
        for (const Setting& setting : settings) {
            const std::vector<Solution> solutions = solve_without(folds, setting);
            std::vector<double>& values = results.emplace_back(Scores{.width = labels}).values;
            for (std::size_t f = 0; f < folds.size(); ++f) {
                for (std::size_t at = 0; at < folds[f].size() * labels; ++at)
                    values.push_back(solutions[f * labels + at % labels].probe_values[at / labels]);
            }
        }
        return results;
    }

    Trained fit(const Setting& setting) override {
        const std::vector<Solution> solutions = solve_without(Folds(1), setting);
        std::vector<Index> used = sequence(data_.size());
        std::erase_if(used, [&](Index row) {
            return std::ranges::all_of(
                solutions, [&](const Solution& each) { return each.coefficients[row] == 0; });
        });
        Trained trained;
        std::vector<double> coefficients;
        std::vector<double> biases;
        for (const Solution& solution : solutions) {
            for (const Index row : used) coefficients.push_back(solution.coefficients[row]);
            biases.push_back(-solution.rho);
            trained.objectives.push_back(solution.objective);
        }
        trained.scorer = std::make_shared<KernelExpansion>(
            with_setting(parameters_, setting).kernel, data_.select(used), std::move(coefficients),
            std::move(biases));
        return trained;
    }

private:
    /// Folds x labels. Each probes the rows that it holds out.
    std::vector<Solution> solve_without(const Folds& folds, const Setting& setting) {
        const auto parameters = std::make_shared<SvmParameters>(with_setting(parameters_, setting));
        std::vector<Subproblem> subproblems;
        for (const std::vector<Index>& held_out : folds) {
            const std::vector<Index> rows = all_but(held_out, data_.size());
            for (Index label = 0; label < examples_.outputs(); ++label) {
                const auto sides = std::make_shared<QpVariables>(
                    QpVariables{.rows = rows, .weights = data_.weights_of(rows)});
                for (const Index row : rows)
                    sides->signs.push_back(examples_.has(row, label) ? 1 : -1);
                subproblems.push_back(
                    {.examples = sides, .parameters = parameters, .probes = held_out});
            }
        }
        return solve_subproblems(data_, subproblems, context_);
    }

    const Examples& examples_;
    TrainingSet data_;
    SvmParameters parameters_;
    Context& context_;
};

}  // namespace

std::unique_ptr<Trainer> make_smo_trainer(const Examples& examples, const SmoOptions& options,
                                          Context& context) {
    if (!examples.multi_label) return std::make_unique<OneAgainstOne>(examples, options, context);
    if (options.parameters.type == SvmType::nu_svc)
        throw Error(options.source +
                    ": has documents with several labels, and no one nu suits them all; use "
                    "--svm-type c_svc");
    if (options.parameters.kernel.type == KernelType::precomputed)
        throw Error(options.source +
                    ": has documents with several labels, and a precomputed kernel takes one; "
                    "train a model for each label");
    return std::make_unique<OneAgainstRest>(examples, options.parameters, context);
}

}  // namespace lexatlas
