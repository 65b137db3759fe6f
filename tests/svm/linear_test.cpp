#include "compute/cpu/features.hpp"
#include "svm/linear/linear_model.hpp"
#include "svm/linear/linear_trainer.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"

namespace lexatlas::test {
namespace {

TEST(LinearModel, ScoresEveryFormOfTheSameRowsToTheBit) {
    Random random(1);
    const SparseMatrix left = random_rows(37, 23, 6, random);
    const SparseMatrix right = random_clouds(37, 10, 3, random).rows;
    const SparseMatrix whole = join_columns({left, right});
    for (const std::size_t outputs : {1, 17, 100}) {
        // The rows have two features that the model has never seen.
        const LinearModel model(random_rows(whole.width - 1, outputs, 1 + outputs / 2, random));
        const Scores expected = model.scores_of({.sparse = host_rows(whole)});
        EXPECT_NE(expected.row(1)[0], expected.row(2)[0]);
        EXPECT_EQ(
            model.scores_of({.dense = host_rows(dense_copy(copy_of(whole), whole.width))}).values,
            expected.values);
        EXPECT_EQ(model
                      .scores_of({.sparse = host_rows(left),
                                  .dense = host_rows(dense_copy(copy_of(right), right.width))})
                      .values,
                  expected.values);
    }
}

using LinearTraining = OnEachDevice;

/// The terms tell the class's parity and the dense features the rest, so neither is enough.
TEST_P(LinearTraining, LearnsFromTermsAndDenseFeaturesTogether) {
    constexpr std::size_t rows = 402;
    Random random(1);
    SparseMatrix terms{.width = 31};
    DenseMatrix vectors{.width = 3};
    Examples examples{.classes = {.width = 6}, .weights = std::vector<float>(rows, 1)};
    for (Index row = 0; row < rows; ++row) {
        examples.classes.push(row % 6, 1);
        examples.classes.end_row();
        terms.push(row % 2, 0.8F);
        terms.push(2 + random.below(29), 0.6F);
        terms.end_row();
        for (Index k = 0; k < 3; ++k)
            vectors.values.push_back(
                static_cast<float>((k == row % 6 / 2 ? 1 : 0) + random.uniform() / 10));
    }
    examples.features = {.sparse = host_rows(terms), .dense = host_rows(std::move(vectors))};
    const auto expect_classes = [](const Scores& scores, std::size_t count) {
        ASSERT_EQ(scores.rows(), count);
        for (std::size_t row = 0; row < count; ++row)
            EXPECT_EQ(std::ranges::max_element(scores.row(row)) - scores.row(row).begin(), row % 6);
    };

    Context context(options());
    const auto trainer = make_linear_trainer(examples, {.tuned_for_text = true}, context);
    const Setting blended{.blend = 1};
    expect_classes(trainer->validate({sequence(60)}, {&blended, 1}).front(), 60);

    const Trained trained = trainer->fit(blended);
    const Rows weighed =
        host_rows(cpu::weigh(terms, {.sublinear = false, .idf = trained.feature_weights}));
    expect_classes(dynamic_cast<const LinearModel&>(*trained.scorer)
                       .scores_of({.sparse = weighed, .dense = examples.features.dense}),
                   rows);
}

LEXATLAS_ON_EACH_BACK_END(LinearTraining);

}  // namespace
}  // namespace lexatlas::test
