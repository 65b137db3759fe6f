#include <cmath>
#include <numeric>

#include "compute/cpu/features.hpp"
#include "compute/cpu/linear.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"

namespace lexatlas::test {
namespace {

using LinearContract = OnEachDevice;

struct Column {
    const Dense& rows;  ///< With their constant 1.
    std::vector<double> signs{};
    std::vector<double> costs{};
    bool hinge = false;

    [[nodiscard]] double slack(std::size_t i, const std::vector<double>& w) const {
        return 1 - signs[i] * std::inner_product(w.begin(), w.end(), rows[i].begin(), 0.0);
    }
    [[nodiscard]] double objective(const std::vector<double>& w) const {
        double sum = std::inner_product(w.begin(), w.end(), w.begin(), 0.0) / 2;
        for (std::size_t i = 0; i < rows.size(); ++i)
            sum += costs[i] * std::pow(std::max(slack(i, w), 0.0), hinge ? 1 : 2);
        return sum;
    }
    /// By cyclic descent on the dual, in double precision.
    [[nodiscard]] double least() const {
        std::vector<double> w(rows[0].size());
        std::vector<double> alpha(rows.size());
        for (int epoch = 0; epoch < 400; ++epoch) {
            for (std::size_t i = 0; i < rows.size(); ++i) {
                if (costs[i] == 0) continue;
                const double damping = hinge ? 0 : 0.5 / costs[i];
                const double square =
                    std::inner_product(rows[i].begin(), rows[i].end(), rows[i].begin(), damping);
                const double step = std::clamp((slack(i, w) - damping * alpha[i]) / square,
                                               -alpha[i], hinge ? costs[i] - alpha[i] : 1e30);
                alpha[i] += step;
                for (std::size_t t = 0; t < w.size(); ++t) w[t] += step * signs[i] * rows[i][t];
            }
        }
        return objective(w);
    }
};

/// The commonest sparse features are in more rows than a GPU's piece holds. The dense ones share an
/// offset, and the first is all 0, as in given vectors.
Features random_features(std::size_t sparse_width, std::size_t dense_width, Random& random) {
    constexpr std::size_t rows = 613;
    Features features;
    if (sparse_width > 0) {
        features.sparse =
            host_rows(cpu::weigh(random_rows(rows, sparse_width, 5, random), {.sublinear = false}));
    }
    if (dense_width > 0) {
        DenseMatrix dense{.width = dense_width};
        for (std::size_t at = 0; at < rows * dense_width; ++at)
            dense.values.push_back(
                at % dense_width == 0
                    ? 0
                    : static_cast<float>((2 * random.uniform() - 0.6) / std::sqrt(dense_width)));
        features.dense = host_rows(std::move(dense));
    }
    return features;
}

void expect_least_objectives(Device& device, std::size_t sparse_width, std::size_t dense_width,
                             Index most_columns = 133) {
    Random random(1);
    const Features features = random_features(sparse_width, dense_width, random);
    Dense dense = dense_of(sparse_copy(features.joined()->host()));
    SparseMatrix classes{.width = 5};
    std::vector<float> weights;
    for (std::vector<double>& row : dense) {
        for (Index c = 0; c < 4; ++c) {
            if (row[c] + random.uniform() / 4 > 0.4) classes.push(c, 1);
        }
        classes.end_row();
        weights.push_back(static_cast<float>(random.below(3)));
        row.push_back(1);
    }
    for (const auto& [loss, count] : {std::pair(Loss::squared_hinge, most_columns),
                                      {Loss::hinge, most_columns / 7},
                                      {Loss::squared_hinge, 1}}) {
        LinearTask task{
            .features = features, .classes = &classes, .weights = weights, .loss = loss};
        for (Index k = 0; k < count; ++k)
            task.columns.push_back(
                {.positive_class = k % 5, .cost = 0.1F * static_cast<float>(1 + k % 7)});
        const LinearFit fit = device.linear().fit(task);
        const Dense found = dense_of(transpose(join_columns(fit.blocks)));
        ASSERT_EQ(found.size(), count);
        for (std::size_t k = 0; k < count; k += 3) {
            Column column{.rows = dense, .hinge = loss == Loss::hinge};
            for (std::size_t i = 0; i < dense.size(); ++i) {
                column.signs.push_back(std::ranges::count(classes.row(i).columns, k % 5) > 0 ? 1
                                                                                             : -1);
                column.costs.push_back(task.columns[k].cost * weights[i]);
            }
            const double objective = column.objective(found[k]);
            EXPECT_NEAR(fit.objectives[k], objective, 1e-4 * objective) << k;
            EXPECT_LE(objective, 1.0011 * column.least()) << k;
            EXPECT_LE(fit.gaps[k], 1e-3) << k;
            EXPECT_GE(fit.iterations[k], 1) << k;
        }

        task.negligible = 0.2F;
        const Dense pruned = dense_of(transpose(join_columns(device.linear().fit(task).blocks)));
        for (std::size_t t = 0; t < found[0].size(); ++t)
            EXPECT_EQ(pruned[0][t],
                      t >= sparse_width || std::abs(found[0][t]) > 0.2F ? found[0][t] : 0);
    }
}

TEST_P(LinearContract, EveryColumnReachesItsLeastObjectiveOnSparseRows) {
    expect_least_objectives(device(), 41, 0);
}

/// OpenCL declines dense rows.
using DenseLinearContract = OnEachDevice;

TEST_P(DenseLinearContract, EveryColumnReachesItsLeastObjective) {
    expect_least_objectives(device(), 0, 19);
}

TEST_P(DenseLinearContract, EveryColumnReachesItsLeastObjectiveBesideSparseRows) {
    expect_least_objectives(device(), 41, 7);
}

TEST_P(DenseLinearContract, EveryColumnReachesItsLeastObjectiveOnRowsWiderThanAnEncoders) {
    expect_least_objectives(device(), 0, 1061, 7);
}

/// Texts that are sorted by class, of which one in five has another class's word, and some weigh 0.
struct SortedTexts {
    static constexpr Index count = 37;

    /// With `halves`, each half of a text is one of so many that its class has.
    SortedTexts(std::size_t rows, std::size_t width, std::size_t halves = 0) {
        Random random(2);
        Random choice(3);
        SparseMatrix counts{.width = width + count};
        for (std::size_t row = 0; row < rows; ++row) {
            classes.push(row * count / rows, 1);
            classes.end_row();
            for (std::size_t part = 0; part < 20; ++part) {
                if (halves > 0 && part % 10 == 0)
                    random = Random(2 * (classes.columns.back() * halves + choice.below(halves)) +
                                    part / 10);
                counts.push(part * (width / 20) + random.below(width / 20), 1);
            }
            counts.push(width + (row % 5 == 0 ? random.below(count) : classes.columns.back()), 1);
            counts.end_row();
            weights.push_back(row % 7 == 0 ? 0 : 1);
        }
        task = {.features = {.sparse = host_rows(cpu::weigh(counts, {.sublinear = false}))},
                .classes = &classes,
                .weights = weights};
        for (Index k = 0; k < count; ++k) task.columns.push_back({.positive_class = k, .cost = 1});
    }

    void expect_the_cpus_objectives(const LinearFit& fit) const {
        const LinearFit expected = cpu::fit_linear(task, SIZE_MAX);
        const SparseMatrix found = transpose(join_columns(fit.blocks));
        for (std::size_t k = 0; k < task.columns.size(); ++k) {
            EXPECT_NEAR(fit.objectives[k], expected.objectives[k], 1e-3 * fit.objectives[k]);
            EXPECT_NEAR(objective_of(found.row(k), k), fit.objectives[k], 1e-4 * fit.objectives[k]);
        }
    }

    [[nodiscard]] double objective_of(const SparseRow& machine, Index positive) const {
        const Matrix& rows = task.features.sparse->host();
        std::vector<double> w(rows.width() + 1);
        for (std::size_t i = 0; i < machine.size(); ++i) w[machine.columns[i]] = machine.values[i];
        double sum = squared_norm(machine) / 2;
        for (std::size_t r = 0; r < rows.rows(); ++r) {
            const SparseRow row = rows.row(r);
            double score = w.back();
            for (std::size_t i = 0; i < row.size(); ++i) score += w[row.columns[i]] * row.values[i];
            const double slack = 1 - (classes.columns[r] == positive ? score : -score);
            sum += weights[r] * std::pow(std::max(slack, 0.0), task.loss == Loss::hinge ? 1 : 2);
        }
        return sum;
    }

    SparseMatrix classes{.width = count};
    std::vector<float> weights;
    LinearTask task;
};

using CudaLinearContract = OnEachDevice;

TEST_P(CudaLinearContract, ManyRowsAndClassesTakeFewPassesAndRepeatTheirBits) {
    const SortedTexts texts(60'000, 20'000);
    for (const std::size_t memory : {0, 8 << 20}) {
        take_for_a_geforce(memory);
        const LinearFit fit = device().linear().fit(texts.task);
        texts.expect_the_cpus_objectives(fit);
        EXPECT_LT(std::ranges::max(fit.iterations), 40);
        EXPECT_EQ(device().linear().fit(texts.task).blocks[0].values, fit.blocks[0].values);
    }
}

TEST_P(CudaLinearContract, StreamingTakesNoMorePassesWhereTextsRepeatEachOther) {
    const SortedTexts texts(200'000, 20'000, 100);
    const auto passes = [&](std::size_t memory) {
        take_for_a_geforce(memory);
        const LinearFit fit = device().linear().fit(texts.task);
        EXPECT_LE(std::ranges::max(fit.gaps), texts.task.tolerance);
        return std::ranges::max(fit.iterations);
    };
    const std::size_t resident = passes(0);
    EXPECT_LE(passes(16 << 20), resident * 3 / 2);
}

TEST_P(CudaLinearContract, RowsThatDoNotFitStreamWithTheHingeToo) {
    constexpr std::size_t memory = 2 << 20;
    SortedTexts texts(20'000, 20'000);
    texts.task.loss = Loss::hinge;
    texts.task.columns.resize(3);
    take_for_a_geforce(memory);
    texts.expect_the_cpus_objectives(device().linear().fit(texts.task));
    EXPECT_LE(device().peak_memory(), memory);
}

TEST_P(CudaLinearContract, RowsThatAreTooMuchAlikeForBatchesAreSolvedAllTheSame) {
    const SortedTexts texts(60'000, 20);
    texts.expect_the_cpus_objectives(device().linear().fit(texts.task));
}

LEXATLAS_ON_CUDA(CudaLinearContract);
LEXATLAS_ON_EACH_DEVICE(DenseLinearContract);
LEXATLAS_ON_EACH_BACK_END(LinearContract);

}  // namespace
}  // namespace lexatlas::test
