#include <numeric>

#include "features/columns/scaling.hpp"
#include "svm/smo/cross_validation.hpp"
#include "svm/smo/fitting.hpp"
#include "svm/smo/qp_solver.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"

namespace lexatlas::test {
namespace {

using testing::ElementsAre;

TrainingSet training_set(const LabelledRows& data, std::size_t classes) {
    return TrainingSet::sorted(host_rows(data.rows), data.classes, classes, data.values);
}

using Search = OnEachDevice;

TEST_P(Search, ABatchOfCellsEqualsSeparateFitsWithTheirWeights) {
    Random random(1);
    const TrainingSet data = training_set(random_clouds(150, 3, 3, random), 3);
    const std::vector<SvmParameters> cells{
        {.kernel = {.gamma = 0.1}, .cost = 8, .class_weights = {1, 5, 1}},
        {.kernel = {.gamma = 2}}};
    Context context(options());
    FoldDealer dealer(3);
    const Folds folds = deal_folds(data, SvmType::c_svc, 3, dealer);
    const auto predictions = cross_validate(data, cells, folds, Kept::vote, context);
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        std::vector<double> separate;
        for (const std::vector<Index>& held_out : folds) {
            std::vector<Index> classes(data.size(), no_index);
            for (const Index row : all_but(held_out, data.size()))
                classes[row] = data.class_of(row);
            const Fit fit = fit_machine(TrainingSet::sorted(data.vectors, classes, 3), cells[cell],
                                        nullptr, context);
            const std::size_t first = separate.size();
            separate.resize(first + held_out.size(), -1);
            const auto keep = [&](std::size_t i, const Verdict& verdict) {
                separate[first + i] = verdict.class_number;
            };
            fit.machine.predict(select_rows(data.vectors, held_out), false, keep, context);
        }
        EXPECT_THAT(predictions[cell].values, testing::ElementsAreArray(separate));
    }
}

TEST_P(Search, ManyClassesFitInBoundedMemory) {
    constexpr std::size_t classes = 300;
    Dense rows;
    std::vector<Index> labels;
    for (Index c = 0; c < classes; ++c) {
        for (const double jitter : {0.0, 0.1}) rows.push_back({c + jitter});
        labels.resize(rows.size(), c);
    }
    Context context(options(std::size_t{4} << 20));
    const Rows vectors = host_rows(sparse_of(rows));
    const Fit fit =
        fit_machine(TrainingSet::sorted(vectors, labels, classes), {}, nullptr, context);
    std::vector<Index> found(labels.size(), no_index);
    fit.machine.predict(
        vectors, false,
        [&](std::size_t row, const Verdict& verdict) { found[row] = verdict.class_number; },
        context);
    EXPECT_EQ(found, labels);
}

TEST_P(Search, TheSolverStopsAtItsLimitWholeOrByParts) {
    Random random(4);
    const LabelledRows data = random_clouds(600, 3, 2, random);
    const Rows rows = host_rows(data.rows);
    QpVariables variables{.rows = sequence(600)};
    for (const Index c : data.classes) variables.signs.push_back(c == 0 ? 1 : -1);
    const QpTask task{.variables = std::make_shared<QpVariables>(variables), .max_iterations = 3};
    for (const std::size_t memory : {0, 300'000}) {
        Context context(options(memory));
        Device& limited = context.coordinator.choose({}).device();
        double gap = 0;
        QpSolver(plan_table({}, rows, rows, limited.free_memory()), 600, limited)
            .solve({task}, [&](std::size_t, auto, auto, const QpProgress& progress) {
                gap = progress.last_gap;
            });
        EXPECT_GT(gap, task.tolerance);
    }
}

LEXATLAS_ON_EACH_DEVICE(Search);

TEST(OneAgainstOne, TheHighestOutputIsTheVotesWinnerEvenInACircle) {
    // The first class beats two others by a little, and loses to the last by much.
    const std::vector decisions{0.1, 0.1, -2.0, 0.5, 0.2, 0.3};
    std::vector<double> outputs(4);
    class_outputs(SvmType::c_svc, decisions, outputs);
    EXPECT_EQ(vote(decisions, 4), 0);
    EXPECT_THAT(outputs, testing::Pointwise(testing::DoubleEq(), {-0.1, -0.3, -1.1, -0.7}));
}

TEST(Folds, AreStratified) {
    const Folds folds = FoldDealer(7).deal(std::vector<Index>{0, 10, 13}, 3);
    std::vector<Index> all;
    for (const std::vector<Index>& fold : folds) {
        EXPECT_EQ(std::ranges::count_if(fold, [](Index row) { return row >= 10; }), 1);
        all.insert(all.end(), fold.begin(), fold.end());
    }
    EXPECT_THAT(all, testing::UnorderedElementsAreArray(sequence(13)));
}

TEST(Probability, CouplingRecoversConsistentProbabilities) {
    const std::vector<double> truth{0.5, 0.3, 0.2};
    const std::vector<double> decisions{std::log(5.0 / 3), std::log(5.0 / 2), std::log(3.0 / 2)};
    const std::vector<double> found =
        couple_pairs(decisions, std::vector<Sigmoid>(3, {.slope = -1}), 3);
    EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(0.005), truth));
    EXPECT_NEAR(std::accumulate(found.begin(), found.end(), 0.0), 1, 1e-12);
}

TEST(Probability, OneClassMarksFollowTheDensity) {
    const std::vector<double> marks = density_marks({-5, -4, -3, -2, -1, 1, 2, 3, 4, 5});
    EXPECT_THAT(marks, ElementsAre(-4.5, -3.5, -2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 3.5, 4.5));
    EXPECT_THAT((std::array{probability_of_normal(marks, -9), probability_of_normal(marks, 0),
                            probability_of_normal(marks, 9)}),
                ElementsAre(0.001, 0.5, 0.999));
    EXPECT_TRUE(density_marks({-1, 1, 2, 3, 4, 5}).empty());
}

TEST(Scaling, CountsAbsentEntriesAsZeroAndDropsConstantFeatures) {
    const Matrix rows = sparse_of({{0, 4, 7, 1}, {0, 0, 7, 3}});
    const Matrix fresh = sparse_of({{9, 3, 1, 5}});
    EXPECT_EQ(dense_of(sparse_copy(Scaling(rows, ScaleKind::range).apply(fresh))),
              (Dense{{0.5, 3}}));
    EXPECT_EQ(dense_of(sparse_copy(Scaling(rows, ScaleKind::standard).apply(rows))),
              (Dense{{1, -1}, {-1, 1}}));
    // The three features in use hold 4, 7, 1, 0, 7, 3, whose variance is 65/9.
    EXPECT_NEAR(scale_gamma(rows), 9.0 / (3 * 65), 1e-12);
}

}  // namespace
}  // namespace lexatlas::test
