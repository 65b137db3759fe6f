#include <cmath>

#include "compute/cpu/features.hpp"
#include "tests/compute/forms.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"

namespace lexatlas::test {
namespace {

using FeatureContract = OnEachDevice;

TEST_P(FeatureContract, CountsTermsAcrossBatchesAndMovesThemToTheirColumns) {
    constexpr std::size_t terms = 301;
    Random random(1);
    std::vector<Index> columns = sequence(terms);
    random.shuffle(columns);
    std::ranges::replace_if(columns, [](Index column) { return column >= 200; }, no_index);

    Dense expected;
    std::vector<Index> frequencies(terms);
    const auto counter = device().features().make_counter();
    for (const std::size_t documents : {1, 0, 257, 33}) {
        std::vector<TermBatch> batches(3);
        for (TermBatch& batch : batches) {
            for (std::size_t d = 0; d < documents; ++d) {
                std::vector<Index> counts(terms);
                for (std::size_t i = d == 7 ? 5000 : random.below(5) * 11; i > 0; --i) {
                    ++counts[batch.terms.emplace_back(random.below(terms - 1))];
                }
                batch.ends.push_back(batch.terms.size());
                expected.emplace_back(200);
                for (std::size_t t = 0; t < terms; ++t) {
                    frequencies[t] += counts[t] > 0 ? 1 : 0;
                    if (columns[t] != no_index) expected.back()[columns[t]] = counts[t];
                }
            }
        }
        counter->add(batches, terms);
    }
    EXPECT_EQ(counter->document_frequencies(), frequencies);
    EXPECT_EQ(counter->finish(columns, 200)->host().sparse(), sparse_of(expected));
}

TEST_P(FeatureContract, KeepsRowsForDocumentsWithNoTerms) {
    const auto counter = device().features().make_counter();
    counter->add(std::vector{TermBatch{.ends = {0, 0}}}, 0);
    EXPECT_TRUE(counter->document_frequencies().empty());
    const Rows counts = counter->finish({}, 0);
    EXPECT_EQ(device().features().weigh(counts, {})->host().sparse(),
              (SparseMatrix{.offsets = {0, 0, 0}}));
}

std::vector<double> weighed(std::vector<double> row, const Weighting& weighting) {
    double length = 0;
    for (std::size_t t = 0; t < row.size(); ++t) {
        if (row[t] == 0) continue;
        row[t] = (weighting.sublinear ? 1 + std::log(row[t]) : row[t]) *
                 (weighting.idf.empty() ? 1 : weighting.idf[t]);
        length += weighting.norm == Norm::l2 ? row[t] * row[t] : row[t];
    }
    if (weighting.norm == Norm::none || length == 0) return row;
    for (double& value : row) value /= weighting.norm == Norm::l2 ? std::sqrt(length) : length;
    return row;
}

TEST_P(FeatureContract, WeighsAsTheFormulaSaysAndToTheBitAsTheCpu) {
    Random random(2);
    SparseMatrix counts = random_rows(131, 1009, 20, random);
    for (float& count : counts.values) count = std::ceil(std::pow(count, 8.0F) * 300);
    std::vector<float> idf(counts.width);
    for (float& value : idf) value = static_cast<float>(1 + 9 * random.uniform());

    for (const Weighting& weighting :
         {Weighting{.idf = idf}, Weighting{.sublinear = false, .norm = Norm::l1},
          Weighting{.idf = idf, .norm = Norm::none}}) {
        const Rows result = device().features().weigh(host_rows(counts), weighting);
        EXPECT_EQ(result->host().sparse(), cpu::weigh(counts, weighting));
        const Dense found = dense_of(result->host().sparse());
        for (std::size_t r = 0; const std::vector<double>& row : dense_of(counts)) {
            ASSERT_THAT(
                found[r++],
                testing::Pointwise(testing::DoubleNear(weighting.norm == Norm::none ? 2e-5 : 2e-7),
                                   weighed(row, weighting)));
        }
    }
}

TEST_P(FeatureContract, TakesRowsThatLiveOnAnotherDevice) {
    Random random(3);
    const SparseMatrix counts = random_rows(67, 101, 9, random);
    const Weighting plain{.sublinear = false};
    const auto other = open_device();
    const Rows there = other->features().weigh(host_rows(counts), plain);
    EXPECT_EQ(device().features().weigh(there, plain)->host().sparse(),
              cpu::weigh(cpu::weigh(counts, plain), plain));
}

TEST_P(FeatureContract, HoldsRowsInTheFormThatTheyHave) {
    Random random(5);
    for (const Rows& rows : both_forms(random_rows(67, 101, 9, random))) {
        const auto small = open_device(50'000);
        const Rows held = small->features().hold(rows);
        const DeviceRows::Shape shape = held->shape();
        EXPECT_EQ(shape.dense, rows->shape().dense);
        EXPECT_EQ(held->host(), rows->host());
        if (GetParam() == DeviceKind::cpu) continue;
        EXPECT_EQ(small->peak_memory(),
                  (shape.dense ? 4 : 8) * shape.nonzeros + 8 * (shape.rows + 1));
    }
}

TEST_P(FeatureContract, AnAcceleratorKeepsToItsBudgetAndOutlivesARefusal) {
    if (GetParam() == DeviceKind::cpu) GTEST_SKIP() << "the CPU's budget only guides plans";
    constexpr std::size_t budget = 50'000;
    Random random(4);
    const auto small = open_device(budget);
    EXPECT_THAT(error_of<DeviceError>(
                    [&] { small->features().hold(host_rows(random_rows(5000, 101, 9, random))); }),
                testing::HasSubstr("raise --memory"));
    EXPECT_EQ(small->free_memory(), budget);
    const Rows held = small->features().hold(host_rows(random_rows(50, 101, 9, random)));
    EXPECT_LE(small->free_memory(), budget - 8 * held->shape().nonzeros);
    EXPECT_LE(small->peak_memory(), budget);
}

using CudaFeatureContract = FeatureContract;

TEST_P(CudaFeatureContract, RowsOfHundredsOfMegabytesGoThereAndBack) {
    SparseMatrix counts{.width = 1009};
    for (Index at = 0; at < 25'001 * counts.width; ++at) {
        counts.push(at % counts.width, static_cast<float>(1 + at % 251));
        if ((at + 1) % counts.width == 0) counts.end_row();
    }
    const Rows rows = host_rows(std::move(counts));
    const Rows found = device().features().weigh(rows, {});
    const Rows expected = host_rows(cpu::weigh(rows->host().sparse(), {}));
    EXPECT_TRUE(found->host().sparse().columns == expected->host().sparse().columns);
    EXPECT_TRUE(found->host().sparse().values == expected->host().sparse().values);
}

LEXATLAS_ON_CUDA(CudaFeatureContract);
LEXATLAS_ON_EACH_BACK_END(FeatureContract);

}  // namespace
}  // namespace lexatlas::test
