#include <cmath>

#include "compute/ops/dense_ops.hpp"
#include "tests/compute/forms.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"

namespace lexatlas::test {
namespace {

double naive_measure(Measure measure, const SparseRow& a, const SparseRow& b) {
    return measure == Measure::dot ? dot(a, b) : squared_norm(a) + squared_norm(b) - 2 * dot(a, b);
}

Measure measure_of(const Kernel& kernel) {
    return kernel.type == KernelType::rbf ? Measure::squared_distance : Measure::dot;
}

double naive_kernel(const Kernel& kernel, const SparseRow& a, const SparseRow& b) {
    const double m = naive_measure(measure_of(kernel), a, b);
    if (kernel.type == KernelType::polynomial)
        return std::pow(kernel.gamma * m + kernel.coef0, kernel.degree);
    if (kernel.type == KernelType::sigmoid) return std::tanh(kernel.gamma * m + kernel.coef0);
    return kernel.type == KernelType::rbf ? std::exp(-kernel.gamma * m) : m;
}

constexpr std::array kernels{
    Kernel{.type = KernelType::rbf, .gamma = 0.4}, Kernel{.type = KernelType::linear},
    Kernel{.type = KernelType::polynomial, .degree = 3, .gamma = 0.2, .coef0 = 1},
    Kernel{.type = KernelType::sigmoid, .gamma = 0.1, .coef0 = -0.3}};

/// Reads a column of a table, through an expansion of one support vector.
Buffer<double> column_of(KernelTable& table, Index column, std::span<const Index> lines) {
    return table.expand(
        std::make_shared<Expansion>(Expansion{.kernel = {.type = KernelType::linear},
                                              .columns = {column},
                                              .class_starts = {0, 1, 1},
                                              .coefficients = {1}}),
        lines);
}

/// Takes every second row, or all, with a feasible start.
QpTask task_on(const LabelledRows& data, const Kernel& kernel, std::size_t size, bool nu) {
    auto variables = std::make_shared<QpVariables>();
    for (std::size_t i = 0; i < size; ++i) {
        variables->rows.push_back(2 * size <= data.rows.rows() ? 2 * i : i);
        variables->signs.push_back(data.classes[variables->rows.back()] == 0 ? 1 : -1);
    }
    QpTask task{.variables = variables,
                .kernel = kernel,
                .positive_bound = 2,
                .negative_bound = 0.7,
                .nu = nu};
    if (!nu) return task;
    task.alpha.assign(size, 0.25);
    for (std::size_t i = 0; i < size; ++i) {
        double sum = 0;
        for (std::size_t j = 0; j < size; ++j) {
            sum += variables->signs[j] * naive_kernel(kernel, data.rows.row(variables->rows[i]),
                                                      data.rows.row(variables->rows[j]));
        }
        task.gradient.push_back(0.25 * variables->signs[i] * sum);
    }
    return task;
}

/// With bounds from half to twice the task's own, so that its start stays feasible.
QpTask weighted(QpTask task) {
    auto variables = std::make_shared<QpVariables>(*task.variables);
    for (std::size_t i = 0; i < task.size(); ++i)
        variables->weights.push_back(0.5F + 0.15F * static_cast<float>(i * 7 % 11));
    task.variables = variables;
    return task;
}

/// Checks feasibility and optimality from the gradient that double precision gives.
void expect_optimal(const QpTask& task, const SparseMatrix& rows, const double* alpha,
                    const double* gradient) {
    const auto& [places, signs, weights] = *task.variables;
    std::array<double, 2> sums{};
    std::array<double, 2> highest{-INFINITY, -INFINITY};
    std::array<double, 2> lowest{INFINITY, INFINITY};
    for (std::size_t i = 0; i < task.size(); ++i) {
        double exact = task.nu ? 0 : -1;
        for (std::size_t j = 0; j < task.size(); ++j) {
            if (alpha[j] != 0)
                exact += signs[i] * signs[j] * alpha[j] *
                         naive_kernel(task.kernel, rows.row(places[i]), rows.row(places[j]));
        }
        ASSERT_NEAR(gradient[i], exact, 2e-4);
        const double bound = (weights.empty() ? 1.0 : weights[i]) * task.bound(signs[i]);
        ASSERT_TRUE(alpha[i] >= 0 && alpha[i] <= bound) << alpha[i];
        const std::size_t group = task.nu && signs[i] < 0 ? 1 : 0;
        sums.at(group) += signs[i] * (alpha[i] - (task.nu ? task.alpha[i] : 0));
        if (signs[i] > 0 ? alpha[i] < bound : alpha[i] > 0)
            highest.at(group) = std::max(highest.at(group), -signs[i] * exact);
        if (signs[i] > 0 ? alpha[i] > 0 : alpha[i] < bound)
            lowest.at(group) = std::min(lowest.at(group), -signs[i] * exact);
    }
    EXPECT_THAT(sums, testing::Each(testing::DoubleNear(0, 1e-9)));
    EXPECT_LT(std::max(highest[0] - lowest[0], highest[1] - lowest[1]), task.tolerance + 4e-4);
}

void expect_all_optimal(std::span<const QpTask> tasks, const SparseMatrix& rows,
                        const QpState& state) {
    std::size_t first = 0;
    for (const QpTask& task : tasks) {
        SCOPED_TRACE(testing::Message()
                     << name_of(task.kernel.type) << ", " << task.size() << ", nu " << task.nu);
        expect_optimal(task, rows, &state.alpha[first], &state.gradient[first]);
        first += task.size();
    }
    EXPECT_EQ(first, state.alpha.size());
}

/// Improves the tasks, in an order that is not theirs, until none takes a step.
QpState decomposed(KernelTable& table, std::span<const QpTask> tasks, std::size_t size) {
    const auto decomposition = table.decompose(tasks, size);
    std::vector<Index> open = sequence(tasks.size());
    std::ranges::rotate(open, open.end() - 1);
    for (int round = 0; round < 1000 && !open.empty(); ++round) {
        const std::vector<QpProgress> progress =
            decomposition->improve(open, decomposition->select(open));
        for (std::size_t i = 0; i < open.size(); ++i)
            open[i] = progress[i].iterations == 0 ? no_index : open[i];
        std::erase(open, no_index);
    }
    return decomposition->state();
}

class KernelContract : public OnEachDevice {
protected:
    std::unique_ptr<KernelTable> full_table(const SparseMatrix& matrix, const Kernel& kernel) {
        const Rows rows = host_rows(matrix);
        auto table = device().kernels().make_table({.rows = rows,
                                                    .columns = rows,
                                                    .measure = measure_of(kernel),
                                                    .layout = TableLayout::dense,
                                                    .lines = matrix.rows()});
        table->fill(sequence(matrix.rows()), sequence(matrix.rows()));
        return table;
    }
};

TEST_P(KernelContract, MeasuresRowsIntoTheLinesAskedFor) {
    Random random(6);
    const SparseMatrix rows = random_rows(59, 411, 30, random);
    // More columns than a GPU sums at a time.
    const SparseMatrix columns = random_rows(8192 + 45, 411, 4, random);
    const std::vector<Index> chosen{57, 0, 16, 28, 3,  58, 4,  5,  6, 7,
                                    8,  9, 10, 11, 12, 13, 14, 15, 33};
    std::vector<Index> lines = sequence(chosen.size(), 2);
    random.shuffle(lines);
    const std::array row_forms = both_forms(rows);
    const std::array column_forms = both_forms(columns);
    // Each layout, with each form of rows and of columns.
    for (unsigned choice = 0; choice < 12; ++choice) {
        const auto layout = static_cast<TableLayout>(choice / 4);
        for (const Measure measure : {Measure::dot, Measure::squared_distance}) {
            const auto table =
                device().kernels().make_table({.rows = row_forms.at(choice % 2),
                                               .columns = column_forms.at(choice / 2 % 2),
                                               .measure = measure,
                                               .layout = layout,
                                               .lines = 21});
            table->fill(chosen, lines);
            for (const Index c : {0, 16, 28, 127, 128, 255, 256, 8191, 8192, 8206, 8236}) {
                const Buffer<double> found = column_of(*table, c, lines);
                for (std::size_t i = 0; i < chosen.size(); ++i) {
                    const double scale =
                        1 + squared_norm(rows.row(chosen[i])) + squared_norm(columns.row(c));
                    ASSERT_NEAR(found[i],
                                naive_measure(measure, rows.row(chosen[i]), columns.row(c)),
                                1e-6 * scale);
                }
            }
        }
    }
}

TEST_P(KernelContract, TakesAPrecomputedTableAsItIs) {
    for (const Rows& rows : both_forms(sparse_of({{1, 0, 3}, {4, 5, 0}}))) {
        const auto table = device().kernels().make_table({.rows = rows, .lines = 1});
        const std::vector<Index> line{0};
        table->fill(std::vector<Index>{0}, line);
        EXPECT_EQ(column_of(*table, 2, line).front(), 3);
        table->fill(std::vector<Index>{1}, line);
        EXPECT_EQ(column_of(*table, 2, line).front(), 0);
        EXPECT_EQ(column_of(*table, 1, line).front(), 5);
    }
}

TEST_P(KernelContract, ExpandsEveryPairOfClasses) {
    Random random(7);
    const SparseMatrix rows = random_clouds(300, 5, 2, random).rows;
    const std::vector<Index> lines{299, 0, 7, 8, 9, 10, 11, 12, 13, 150, 151};
    for (std::size_t i = 0; const std::size_t classes : {2, 3, 20, 131}) {
        const auto expansion = std::make_shared<Expansion>(
            Expansion{.kernel = kernels.at(i++), .columns = sequence(rows.rows())});
        random.shuffle(expansion->columns);
        for (std::size_t c = 0; c <= classes; ++c)
            expansion->class_starts.push_back(c * c * rows.rows() / (classes * classes));
        while (expansion->coefficients.size() < rows.rows() * (classes - 1))
            expansion->coefficients.push_back(random.uniform() - 0.5);

        const Buffer<double> found = full_table(rows, expansion->kernel)->expand(expansion, lines);
        const auto part = [&](Index line, std::size_t own, std::size_t k) {
            double sum = 0;
            for (Index s = expansion->class_starts[own]; s < expansion->class_starts[own + 1];
                 ++s) {
                sum += expansion->coefficients[s * (classes - 1) + k] *
                       naive_kernel(expansion->kernel, rows.row(line),
                                    rows.row(expansion->columns[s]));
            }
            return sum;
        };
        for (std::size_t at = 0; const Index line : lines) {
            for (std::size_t a = 0; a < classes; ++a) {
                for (std::size_t b = a + 1; b < classes; ++b)
                    ASSERT_NEAR(found[at++], part(line, a, b - 1) + part(line, b, a), 1e-4);
            }
        }
    }
}

TEST_P(KernelContract, SolvesTasksOfMixedSizesTogether) {
    Random random(8);
    const LabelledRows data = random_clouds(280, 6, 2, random);
    for (const Kernel& kernel : kernels) {
        std::vector<QpTask> tasks;
        for (const std::size_t size : {33, 2, 129}) {
            for (const bool nu : {false, true}) tasks.push_back(task_on(data, kernel, size, nu));
        }
        const QpResults results = full_table(data.rows, kernel)->solve(tasks);
        expect_all_optimal(tasks, data.rows, results.state);
        EXPECT_THAT(
            results.progress,
            testing::Contains(testing::Field(&QpProgress::last_gap, testing::Lt(1e-3))).Times(6));
    }
}

TEST_P(KernelContract, GivesEachVariableItsOwnBound) {
    Random random(12);
    const LabelledRows data = random_clouds(280, 6, 2, random);
    const QpTask plain = task_on(data, kernels[0], 129, false);
    std::vector tasks{plain, weighted(plain), weighted(task_on(data, kernels[0], 80, true)),
                      task_on(data, kernels[0], 33, false)};
    // Tasks may share their variables, as the cells of a search do.
    tasks.push_back(tasks[1]);
    tasks.back().positive_bound = 0.1;
    const auto table = full_table(data.rows, kernels[0]);
    expect_all_optimal(tasks, data.rows, table->solve(tasks).state);
    expect_all_optimal(tasks, data.rows, decomposed(*table, tasks, 24));
}

TEST_P(KernelContract, SolvesTheLargestWholeTask) {
    Random random(9);
    const std::size_t size = device().kernels().limits().whole_task;
    const LabelledRows data = random_clouds(size, 24, 2, random);
    const Kernel kernel{.gamma = 0.03};
    const std::vector tasks{task_on(data, kernel, size, false), task_on(data, kernel, 600, false)};
    expect_all_optimal(tasks, data.rows, full_table(data.rows, kernel)->solve(tasks).state);
}

TEST_P(KernelContract, ReportsTheLimitOnIterationsAndOverflow) {
    Random random(10);
    const LabelledRows data = random_clouds(100, 6, 2, random);
    std::vector tasks{
        task_on(data, kernels[1], 100, false),
        task_on(data, {.type = KernelType::polynomial, .degree = 90, .gamma = 50}, 100, false)};
    tasks[0].max_iterations = 5;
    const QpResults results = full_table(data.rows, kernels[1])->solve(tasks);
    EXPECT_EQ(results.progress[0].iterations, 5);
    EXPECT_EQ(results.progress[0].first_gap, 2);
    EXPECT_GT(results.progress[0].last_gap, 1e-3);
    EXPECT_FALSE(std::isfinite(results.progress[1].last_gap));
}

TEST_P(KernelContract, DecomposesToTheOptimum) {
    Random random(11);
    const LabelledRows data = random_clouds(171, 6, 2, random);
    const std::vector tasks{task_on(data, kernels[0], 171, false),
                            task_on(data, kernels[0], 80, true),
                            task_on(data, kernels[0], 5, false)};
    const auto table = full_table(data.rows, kernels[0]);
    for (const std::size_t size : {std::size_t{24}, device().kernels().limits().working_set})
        expect_all_optimal(tasks, data.rows, decomposed(*table, tasks, size));
}

TEST_P(KernelContract, RoundsRunTogetherAsTheyDoOneByOne) {
    Random random(11);
    const LabelledRows data = random_clouds(171, 6, 2, random);
    const std::vector tasks{task_on(data, kernels[0], 171, false),
                            task_on(data, kernels[0], 80, true)};
    const auto table = full_table(data.rows, kernels[0]);
    const auto together = table->decompose(tasks, 24);
    const auto apart = table->decompose(tasks, 24);
    const std::vector<Index> order{1, 0};
    for (const std::vector<QpProgress>& round : together->run_rounds(order, 5)) {
        const std::vector<QpProgress> expected = apart->improve(order, apart->select(order));
        for (const Index i : order) EXPECT_EQ(round[i].iterations, expected[i].iterations);
    }
    EXPECT_EQ(together->state().alpha, apart->state().alpha);
}

LEXATLAS_ON_EACH_BACK_END(KernelContract);

using CudaKernelContract = KernelContract;

TEST_P(CudaKernelContract, SeveralWorkingSetsReachTheOptimumOfOneTask) {
    Random random(13);
    const LabelledRows data = random_clouds(700, 6, 2, random);
    const QpTask plain = task_on(data, kernels[0], 700, false);
    const auto table = full_table(data.rows, kernels[0]);
    for (const auto& [start, sets] : {std::pair(plain, 2U), {weighted(plain), 3}}) {
        const std::vector copies(sets, start);
        const auto decomposition = table->decompose_widely(copies, 24);
        decomposition->run_rounds(sequence(sets), 600);
        const QpState state = decomposition->state();
        QpTask task = start;
        task.tolerance = 0.01;
        for (std::size_t first = 0; first < state.alpha.size(); first += task.size())
            expect_optimal(task, data.rows, &state.alpha[first], &state.gradient[first]);
    }
}

TEST_P(CudaKernelContract, PairsOfFloatsServeAsDoubles) {
    Random random(14);
    const LabelledRows data = random_clouds(280, 6, 2, random);
    const auto expansion = std::make_shared<Expansion>(
        Expansion{.kernel = kernels[0], .columns = sequence(280), .class_starts = {0, 100, 280}});
    while (expansion->coefficients.size() < 280)
        expansion->coefficients.push_back(1e3 * (random.uniform() - 0.5));
    const auto expected = full_table(data.rows, kernels[0])->expand(expansion, sequence(9));

    take_for_a_geforce();
    const auto table = full_table(data.rows, kernels[0]);
    EXPECT_THAT(table->expand(expansion, sequence(9)),
                testing::Pointwise(testing::DoubleNear(1e-9), expected));
    const QpTask plain = task_on(data, kernels[0], 129, false);
    for (const QpTask& task : {plain, weighted(plain), task_on(data, kernels[0], 80, true)}) {
        expect_all_optimal({&task, 1}, data.rows, table->solve({&task, 1}).state);
        expect_all_optimal({&task, 1}, data.rows, decomposed(*table, {&task, 1}, 24));
    }
}

TEST_P(CudaKernelContract, FusedProductsAgreeInEveryPrecision) {
    take_for_a_geforce();
    Random random(15);
    const Kernel kernel{.gamma = 0.05};
    for (const auto& [features, layout] : {std::pair(20U, TableLayout::dense),
                                           {3, TableLayout::products},
                                           {23, TableLayout::products},
                                           {40, TableLayout::products},
                                           {128, TableLayout::products}}) {
        const SparseMatrix rows = random_rows(523, features, 4, random);
        const SparseMatrix columns = random_rows(2177, features, 4, random);
        std::vector<double> factors(2 * columns.rows());
        for (double& factor : factors) factor = random.uniform() - 0.5;
        DenseOps& ops = device().dense();
        const DoubleMatrix result = ops.make(2, rows.rows(), {});
        device().kernels().fused_product({.rows = host_rows(rows),
                                          .columns = host_rows(columns),
                                          .measure = Measure::squared_distance,
                                          .layout = layout},
                                         kernel, 2)(ops.make(2, columns.rows(), factors), result);
        const std::vector<double> found = ops.read(result);
        for (std::size_t at = 0; at < found.size(); at += 11) {
            double sum = 0;
            for (std::size_t c = 0; c < columns.rows(); ++c) {
                sum += factors[at / rows.rows() * columns.rows() + c] *
                       naive_kernel(kernel, rows.row(at % rows.rows()), columns.row(c));
            }
            ASSERT_NEAR(found[at], sum, 1e-4) << features;
        }
    }
}

LEXATLAS_ON_CUDA(CudaKernelContract);

}  // namespace
}  // namespace lexatlas::test
