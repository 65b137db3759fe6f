#include "svm/linear_trainer.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "compute/cpu/features.hpp"
#include "core/random.hpp"
#include "core/statistics.hpp"
#include "features/topicality.hpp"
#include "svm/linear_model.hpp"
#include "svm/naive_bayes.hpp"

namespace lexatlas {
namespace {

/// On rows of length 1, dropping weights this small changes no accuracy that we could measure, and
/// leaves a model far smaller.
constexpr float negligible_weight = 0.02F;

/// The root mean square of the outputs from `first` on, each row's mean taken away.
double spread_of(const Scores& scores, std::size_t first, std::size_t outputs) {
    double squares = 0;
    for (std::size_t r = 0; r < scores.rows(); ++r) {
        const auto row = scores.row(r).subspan(first, outputs);
        const double mean = outputs > 1 ? std::accumulate(row.begin(), row.end(), 0.0) /
                                              static_cast<double>(outputs)
                                        : 0;
        for (const double score : row) squares += (score - mean) * (score - mean);
    }
    return std::sqrt(squares);
}

/// One column for each cost and output, in that order.
LinearTask task_for(const Examples& examples, std::span<const double> costs) {
    LinearTask task{
        .rows = examples.vectors, .classes = &examples.classes, .weights = examples.weights};
    if (costs.size() * examples.outputs() > LinearModel::most_outputs) {
        throw Error(fmt::format("{} are too many for a linear model; check --label-field",
                                counted(examples.outputs(), "class", "classes")));
    }
    for (const double cost : costs) {
        for (std::size_t k = 0; k < examples.outputs(); ++k)
            task.columns.push_back(
                {.positive_class = examples.class_of_output(k), .cost = static_cast<float>(cost)});
    }
    return task;
}

void check_convergence(const LinearFit& fit, double tolerance, Journal& journal) {
    if (!std::ranges::all_of(fit.objectives, [](double value) { return std::isfinite(value); }))
        throw Error("the values overflow; scale the data with --scale, or lower -C");
    if (const double gap = std::ranges::max(fit.gaps); gap > tolerance) {
        journal.warn(fmt::format(
            "stopped at the limit on iterations, with a duality gap of {:.2g} where {:g} was "
            "wanted; scale the data with --scale, or lower -C",
            gap, tolerance));
    }
}

class LinearTrainer final : public Trainer {
public:
    LinearTrainer(const Examples& examples, const LinearOptions& options, Context& context)
        : examples_(examples), options_(options), context_(context) {}

    std::vector<Scores> validate(std::span<const Index> held_out,
                                 std::span<const Setting> settings) override {
        std::vector<double> costs;
        for (const Setting& setting : settings) {
            if (std::ranges::count(costs, setting.cost) == 0) costs.push_back(setting.cost);
        }
        const Parts parts = train(examples_.weights_without(held_out), costs, blends(settings));
        const Rows rows = weighed(held_out, parts);
        const Scores by_svm = parts.svm_model->score_all(rows, context_);
        const std::size_t outputs = examples_.outputs();
        Scores by_bayes{.width = outputs, .values = std::vector<double>(held_out.size() * outputs)};
        if (parts.bayes_model) by_bayes = parts.bayes_model->score_all(rows, context_);

        std::vector<Scores> results(settings.size(), by_bayes);
        parallel_for(settings.size(), [&](std::size_t s) {
            const std::size_t c = std::ranges::find(costs, settings[s].cost) - costs.begin();
            const double factor = settings[s].blend * parts.bayes_scales[c];
            for (std::size_t at = 0; double& score : results[s].values) {
                score = by_svm.row(at / outputs)[c * outputs + at % outputs] + factor * score;
                ++at;
            }
        });
        return results;
    }

    Trained fit(const Setting& setting) override {
        Parts parts = train(examples_.weights, std::array{setting.cost}, setting.blend > 0);

        Trained trained{.scorer = parts.svm_model,
                        .feature_weights = std::move(parts.term_weights),
                        .objectives = std::move(parts.objectives)};
        if (!parts.bayes) return trained;
        const auto factor = static_cast<float>(setting.blend * parts.bayes_scales.front());
        for (float& shift : parts.bayes->shifts) shift *= factor;
        trained.scorer = std::make_shared<LinearModel>(
            add_scaled(parts.weights, factor, parts.bayes->weights, negligible_weight),
            parts.bayes->shifts);
        return trained;
    }

private:
    struct Parts {
        std::vector<float> term_weights{};
        SparseMatrix weights{};
        std::vector<double> objectives{};
        std::optional<NaiveBayes> bayes{};
        std::shared_ptr<const LinearModel> svm_model{};
        std::shared_ptr<const LinearModel> bayes_model{};
        /// Per cost: what gives naive Bayes the SVM's spread.
        std::vector<double> bayes_scales{};
    };

    static bool blends(std::span<const Setting> settings) {
        return std::ranges::any_of(settings,
                                   [](const Setting& setting) { return setting.blend > 0; });
    }

    [[nodiscard]] Rows weighed(std::span<const Index> rows, const Parts& parts) const {
        SparseMatrix some = select_rows(examples_.vectors->host(), rows);
        if (parts.term_weights.empty()) return host_rows(std::move(some));
        return host_rows(
            cpu::weigh(std::move(some), {.sublinear = false, .idf = parts.term_weights}));
    }

    Parts train(std::span<const float> weights, std::span<const double> costs, bool with_bayes) {
        Parts parts{.bayes_scales = std::vector<double>(costs.size())};
        const double start = context_.journal.now();
        if (options_.tuned_for_text) {
            SparseMatrix sums = class_sums(examples_, weights);
            parts.term_weights = topicality(sums, 0.05, 0.4);
            if (with_bayes)
                parts.bayes.emplace(std::move(sums), parts.term_weights, examples_.binary());
            context_.journal.record("weigh", "cpu", start);
        }
        LinearTask task = task_for(examples_, costs);
        task.weights = weights;
        task.loss = options_.loss;
        task.tolerance = options_.tolerance;
        task.negligible = options_.tuned_for_text ? negligible_weight : 0;
        task.seed = context_.seed;
        const Work work =
            linear_work(static_cast<double>(task.rows->shape().nonzeros), task.columns.size());
        LinearFit fit = context_.coordinator.run("train", work, [&](Device& device) {
            LinearTask own = task;
            if (options_.tuned_for_text)
                own.rows = device.features().weigh(task.rows,
                                                   {.sublinear = false, .idf = parts.term_weights});
            return device.linear().fit(own);
        });
        check_convergence(fit, task.tolerance, context_.journal);
        parts.weights = join_columns(std::move(fit.blocks));
        parts.objectives = std::move(fit.objectives);
        parts.svm_model = std::make_shared<LinearModel>(parts.weights);
        if (parts.bayes) {
            parts.bayes_model =
                std::make_shared<LinearModel>(parts.bayes->weights, parts.bayes->shifts);
            measure_spreads(weights, parts);
        }
        return parts;
    }

    void measure_spreads(std::span<const float> weights, Parts& parts) const {
        constexpr std::size_t enough = 1000;
        std::vector<Index> sample;
        for (Index row = 0; row < weights.size(); ++row) {
            if (weights[row] > 0 && scramble(row) % (1 + weights.size() / enough) == 0)
                sample.push_back(row);
        }
        const Rows rows = weighed(sample, parts);
        const std::size_t outputs = examples_.outputs();
        const Scores by_svm = parts.svm_model->score_all(rows, context_);
        const double spread = spread_of(parts.bayes_model->score_all(rows, context_), 0, outputs);
        for (std::size_t c = 0; c < parts.bayes_scales.size(); ++c)
            parts.bayes_scales[c] = ratio(spread_of(by_svm, c * outputs, outputs), spread);
    }

    const Examples& examples_;
    LinearOptions options_;
    Context& context_;
};

}  // namespace

std::unique_ptr<Trainer> make_linear_trainer(const Examples& examples, const LinearOptions& options,
                                             Context& context) {
    return std::make_unique<LinearTrainer>(examples, options, context);
}

Work linear_work(double nonzeros, std::size_t columns) {
    // Each sixteen columns are one thread's work, so a few columns leave the other cores idle.
    constexpr double seconds_per_entry = 1.5e-7;
    return {seconds_per_entry * nonzeros *
            static_cast<double>(std::max(divide_up(columns, 16), thread_count()))};
}

}  // namespace lexatlas
