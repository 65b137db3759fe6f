#include "svm/linear/linear_trainer.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <cmath>
#include <numeric>
#include <semaphore>
#include <set>

#include "compute/schedule/sharing.hpp"
#include "core/later.hpp"
#include "core/random.hpp"
#include "core/statistics.hpp"
#include "features/tfidf/topicality.hpp"
#include "svm/linear/linear_model.hpp"
#include "svm/linear/naive_bayes.hpp"

namespace lexatlas {
namespace {

/// On rows of length 1, dropping weights this small changes no accuracy that we could measure, and
/// leaves a model far smaller.
constexpr float negligible_weight = 0.02F;

/// The columns in a task: those that one CPU thread fits together.
constexpr std::size_t task_columns = 16;
constexpr double gpu_cores = 60;
constexpr double gpu_cores_on_dense_rows = 240;

/// Each pass shrinks the gap by about the same factor.
double task_seconds(double nonzeros, double tolerance) {
    return 2e-8 * nonzeros * std::max(-std::log(tolerance), 1.0);
}

/// The root mean square of `outputs` columns from `first` on, in the rows from `first_row` on, each
/// row's mean taken away.
double spread_of(const Scores& scores, std::size_t first_row, std::size_t first,
                 std::size_t outputs) {
    double squares = 0;
    for (std::size_t r = first_row; r < scores.rows(); ++r) {
        const auto row = scores.row(r).subspan(first, outputs);
        const double mean =
            outputs > 1 ? ratio(std::accumulate(row.begin(), row.end(), 0.0), outputs) : 0;
        for (const double score : row) squares += (score - mean) * (score - mean);
    }
    return std::sqrt(squares);
}

/// The parts side by side.
Scores join_columns(std::vector<Scores> parts) {
    if (parts.size() == 1) return std::move(parts.front());
    Scores all{.width = 0};
    for (const Scores& part : parts) all.width += part.width;
    all.values.resize(parts.front().rows() * all.width);
    parallel_for(all.rows(), [&](std::size_t r) {
        double* next = &all.values[r * all.width];
        for (const Scores& part : parts) next = std::ranges::copy(part.row(r), next).out;
    });
    return all;
}

/// One column for each cost and output, in that order.
LinearTask task_for(const Examples& examples, std::span<const double> costs) {
    LinearTask task{
        .features = examples.features, .classes = &examples.classes, .weights = examples.weights};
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

/// What one set of training examples needs besides the SVM itself.
struct Groundwork {
    /// The rows to score: those held out, and then a sample of the others, by which naive Bayes is
    /// given the SVM's spread.
    std::vector<Index> probes{};
    std::vector<float> term_weights{};
    Scores by_bayes{};  ///< Empty where it is not wanted.

    void serialize(auto& archive) { archive(probes, term_weights, by_bayes); }
};

Features weighed(Features features, const Groundwork& ground, Device& device) {
    if (!ground.term_weights.empty()) {
        features.sparse = device.features().weigh(features.sparse,
                                                  {.sublinear = false, .idf = ground.term_weights});
    }
    return features;
}

class LinearTrainer final : public Trainer {
public:
    LinearTrainer(const Examples& examples, const LinearOptions& options, Context& context)
        : examples_(examples), options_(options), context_(context) {}

    std::vector<Scores> validate(const Folds& folds, std::span<const Setting> settings) override {
        // Large C takes longest, so it starts first.
        std::set<double, std::greater<>> distinct;
        for (const Setting& setting : settings) distinct.insert(setting.cost);
        const std::vector<double> costs(distinct.begin(), distinct.end());
        const bool blends = std::ranges::max(settings, {}, &Setting::blend).blend > 0;
        const std::vector<Groundwork> grounds = prepare_folds(folds, blends);
        std::vector<std::vector<Scores>> by_svm = score_folds(folds, grounds, costs);

        const std::size_t outputs = examples_.outputs();
        std::vector<Scores> results(settings.size(), {.width = outputs});
        for (std::size_t f = 0; f < folds.size(); ++f) {
            const Scores svm = join_columns(std::exchange(by_svm[f], {}));
            const Scores& bayes = grounds[f].by_bayes;
            const std::size_t held = folds[f].size();
            parallel_for(settings.size(), [&](std::size_t s) {
                const std::size_t first =
                    outputs * (std::ranges::find(costs, settings[s].cost) - costs.begin());
                const double factor =
                    settings[s].blend *
                    ratio(spread_of(svm, held, first, outputs), spread_of(bayes, held, 0, outputs));
                results[s].values.reserve(results[s].values.size() + held * outputs);
                for (std::size_t r = 0; r < held; ++r) {
                    for (std::size_t k = 0; k < outputs; ++k)
                        results[s].values.push_back(svm.row(r)[first + k] +
                                                    (blends ? factor * bayes.row(r)[k] : 0));
                }
            });
        }
        return results;
    }

    Trained fit(const Setting& setting) override {
        const double start = context_.journal.now();
        std::optional<NaiveBayes> bayes;
        Groundwork ground = prepare({}, setting.blend > 0, bayes);
        if (options_.tuned_for_text) context_.journal.record("weigh", "cpu", start);

        Trained trained;
        std::vector<SparseMatrix> blocks;
        const std::array costs{setting.cost};
        for (LinearFit& part :
             share(tasks_for(1, costs), context_, [&](Batch batch, Device& device) {
                 return fit_some(batch, costs, examples_.weights, ground, device);
             })) {
            std::ranges::move(part.blocks, std::back_inserter(blocks));
            std::ranges::copy(part.objectives, std::back_inserter(trained.objectives));
        }
        SparseMatrix weights = lexatlas::join_columns(std::move(blocks));
        if (bayes) {
            const auto factor = static_cast<float>(
                setting.blend *
                ratio(spread_of(LinearModel(weights).scores_of(probe_rows(ground, ground.probes)),
                                0, 0, weights.width),
                      spread_of(ground.by_bayes, 0, 0, weights.width)));
            for (float& shift : bayes->shifts) shift *= factor;
            weights = add_scaled(weights, factor, bayes->weights, negligible_weight);
        }
        trained.scorer =
            std::make_shared<LinearModel>(weights, bayes ? bayes->shifts : std::vector<float>());
        trained.feature_weights = std::move(ground.term_weights);
        return trained;
    }

private:
    [[nodiscard]] Features probe_rows(const Groundwork& ground,
                                      std::span<const Index> probes) const {
        return weighed(examples_.features.select(probes), ground, context_.coordinator.cpu());
    }

    Groundwork prepare(std::span<const Index> held_out, bool with_bayes,
                       std::optional<NaiveBayes>& bayes) const {
        constexpr std::size_t enough = 1000;
        Groundwork ground{.probes = {held_out.begin(), held_out.end()}};
        if (!options_.tuned_for_text) return ground;
        const std::vector<float> weights = examples_.weights_without(held_out);
        SparseMatrix sums = class_sums(examples_, weights);
        ground.term_weights = topicality(sums, 0.05, 0.4);
        if (!with_bayes) return ground;

        for (Index row = 0; row < weights.size(); ++row) {
            if (weights[row] > 0 && scramble(row) % (1 + weights.size() / enough) == 0)
                ground.probes.push_back(row);
        }
        bayes.emplace(std::move(sums), ground.term_weights, examples_.binary());
        ground.by_bayes = LinearModel(bayes->weights, bayes->shifts)
                              .scores_of({.sparse = probe_rows(ground, ground.probes).sparse});
        return ground;
    }

    std::vector<Groundwork> prepare_folds(const Folds& folds, bool with_bayes) {
        const Work work{
            .core_seconds =
                3e-8 * static_cast<double>(folds.size() * examples_.features.shape().nonzeros),
            .gpu_cores = 0};
        return joined(
            share(Tasks::even("weigh", folds.size(), work), context_, [&](Batch batch, Device&) {
                std::vector<Groundwork> some;
                std::optional<NaiveBayes> bayes;
                for (std::size_t f = batch.first; f < batch.last; ++f)
                    some.push_back(prepare(folds[f], with_bayes, bayes));
                return some;
            }));
    }

    /// Per fold: its probes' scores, in blocks of consecutive columns.
    std::vector<std::vector<Scores>> score_folds(const Folds& folds,
                                                 std::span<const Groundwork> grounds,
                                                 std::span<const double> costs) {
        const Tasks tasks = tasks_for(folds.size(), costs);
        const std::size_t each = tasks.size() / folds.size();
        const auto score_some = [&](Batch batch, Device& device) {
            const std::size_t first = batch.first / each;
            std::vector<std::pair<std::size_t, Later<std::vector<Scores>>>> blocks(
                divide_up(batch.last, each) - first);
            const std::size_t lanes = std::min(blocks.size(), folds_abreast(each, device));
            parallel_for(lanes, [&](std::size_t lane) {
                for (std::size_t f = first + lane; f < first + blocks.size(); f += lanes) {
                    LinearFit fit =
                        fit_some(batch.within(f * each, each), costs,
                                 examples_.weights_without(folds[f]), grounds[f], device);
                    blocks[f - first] = {f, score_probes(std::move(fit), grounds[f], device)};
                }
            });
            return blocks;
        };
        std::vector<std::vector<Scores>> by_fold(folds.size());
        for (auto& [f, scores] : joined(share(tasks, context_, score_some)))
            std::ranges::move(scores.get(), std::back_inserter(by_fold[f]));
        return by_fold;
    }

    /// An accelerator goes on to its next fit meanwhile, since the cores may be busy with their
    /// own.
    Later<std::vector<Scores>> score_probes(LinearFit fit, const Groundwork& ground,
                                            const Device& device) {
        auto score = [this, &ground](const std::vector<SparseMatrix>& blocks) {
            // Dense rows are large, so they are copied a few at a time.
            const std::span<const Index> probes = ground.probes;
            const std::size_t step = examples_.features.sparse ? probes.size() : 4096;
            std::vector<Scores> scores(blocks.size());
            for (std::size_t first = 0; first < probes.size(); first += step) {
                const Features rows = probe_rows(
                    ground, probes.subspan(first, std::min(step, probes.size() - first)));
                for (std::size_t b = 0; b < blocks.size(); ++b) {
                    const Scores some = LinearModel(blocks[b]).scores_of(rows);
                    scores[b].width = some.width;
                    scores[b].values.reserve(probes.size() * some.width);
                    scores[b].values.insert(scores[b].values.end(), some.values.begin(),
                                            some.values.end());
                }
            }
            return scores;
        };
        if (&device == &context_.coordinator.cpu()) return Later(score(fit.blocks));
        unscored_fits_.acquire();
        std::shared_ptr<void> place(nullptr, [this](void*) { unscored_fits_.release(); });
        return Later(std::async(std::launch::async,
                                [score, fit = std::move(fit), place = std::move(place)]() mutable {
                                    const std::shared_ptr<void> held = std::move(place);
                                    return score(std::exchange(fit.blocks, {}));
                                }));
    }

    /// One fold seldom has a task for every core, so the CPU takes as many as its memory holds.
    [[nodiscard]] std::size_t folds_abreast(std::size_t tasks_each, const Device& device) const {
        if (&device != &context_.coordinator.cpu()) return 1;
        const auto [rows, width, nonzeros, dense] = examples_.features.shape();
        const std::size_t bytes =
            16 * ((dense ? 0 : nonzeros) + tasks_each * task_columns * (rows + width));
        return std::max<std::size_t>(device.free_memory() / bytes, 1);
    }

    [[nodiscard]] Tasks tasks_for(std::size_t fits, std::span<const double> costs) const {
        const auto nonzeros = static_cast<double>(examples_.features.shape().nonzeros);
        // The hinge takes the CPU nine times as long, and a GPU twice. Past C = 4, the CPU's time
        // grows as C and a GPU's as its root.
        const bool hinge = options_.loss == Loss::hinge;
        const auto slowing = [](double cost) { return std::max(cost / 4, 1.0); };
        const std::size_t each = divide_up(costs.size() * examples_.outputs(), task_columns);
        std::vector<double> seconds(fits * each);
        for (std::size_t task = 0; task < seconds.size(); ++task) {
            seconds[task] = (hinge ? 9 : 1) * task_seconds(nonzeros, options_.tolerance) *
                            slowing(costs[task % each * task_columns / examples_.outputs()]);
        }
        Roles roles;
        if (examples_.features.sparse) roles.add(Role::sparse_linear);
        if (examples_.features.dense) roles.add(Role::dense_linear);
        const double worth = examples_.features.sparse ? gpu_cores : gpu_cores_on_dense_rows;
        return {.stage = "train",
                .core_seconds = std::move(seconds),
                .gpu_cores = (hinge ? 4.5 : 1) * worth * std::sqrt(slowing(costs.front())),
                .roles = roles,
                .one_thread_each = true,
                .gpu_abreast = 128 / task_columns};
    }

    LinearFit fit_some(Batch tasks, std::span<const double> costs, std::span<const float> weights,
                       const Groundwork& ground, Device& device) const {
        LinearTask task = task_for(examples_, costs);
        task.columns.resize(std::min(task.columns.size(), tasks.last * task_columns));
        task.columns.erase(task.columns.begin(),
                           task.columns.begin() + static_cast<long>(tasks.first * task_columns));
        task.weights = weights;
        task.loss = options_.loss;
        task.tolerance = options_.tolerance;
        task.seed = context_.seed;
        // Rows that will have to stream through a device are weighed on the host.
        const bool fits = 24 * task.features.shape().nonzeros <= device.free_memory();
        task.features = weighed(task.features, ground, fits ? device : context_.coordinator.cpu());
        if (options_.tuned_for_text) task.negligible = negligible_weight;
        LinearFit fit = device.linear().fit(task);
        check_convergence(fit, task.tolerance, context_.journal);
        return fit;
    }

    const Examples& examples_;
    LinearOptions options_;
    Context& context_;
    /// Bounds the weights that wait in memory.
    std::counting_semaphore<> unscored_fits_{3};
};

}  // namespace

std::unique_ptr<Trainer> make_linear_trainer(const Examples& examples, const LinearOptions& options,
                                             Context& context) {
    // What reading has freed makes room for cuBLASLt, which takes hundreds of megabytes.
    if (examples.features.dense) malloc_trim(0);
    return std::make_unique<LinearTrainer>(examples, options, context);
}

Work linear_forecast(double nonzeros, double tolerance, std::size_t rounds) {
    // However few the tasks, the CPU needs the time of one for each round.
    return {.core_seconds =
                task_seconds(nonzeros, tolerance) * static_cast<double>(rounds * thread_count()),
            .gpu_cores = gpu_cores,
            .roles = {Role::sparse_linear}};
}

}  // namespace lexatlas
