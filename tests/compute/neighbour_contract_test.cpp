#include "features/neighbours/search.hpp"
#include "features/neighbours/sketches.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"

namespace lexatlas::test {
namespace {

using NeighbourContract = OnEachDevice;

/// Small whole numbers of either sign: their sums are exact in any order, and often tie.
Matrix whole_rows(std::size_t rows, std::size_t width, bool dense, Random& random) {
    SparseMatrix made = random_rows(rows, width, 6, random);
    for (float& value : made.values) value = static_cast<float>(random.below(7)) - 2;
    return dense ? Matrix(dense_copy(std::move(made), width)) : Matrix(std::move(made));
}

Neighbours naive_nearest(const Matrix& rows, const Matrix& queries, const Wanted& wanted,
                         bool skip_own = false) {
    Neighbours found = Neighbours::none(queries.rows(), wanted.count);
    for (Index q = 0; q < queries.rows(); ++q) {
        std::vector<Neighbour> all;
        for (Index r = 0; r < rows.rows() && r < q + wanted.horizon; ++r) {
            const auto score = static_cast<float>(dot(rows.row(r), queries.row(q)));
            if (score > wanted.above && (!skip_own || r != q))
                all.push_back({.row = r, .score = score});
        }
        std::ranges::stable_sort(all, std::greater{}, &Neighbour::score);
        std::copy_n(all.begin(), std::min(all.size(), wanted.count), found.places_of(q).begin());
    }
    return found;
}

TEST_P(NeighbourContract, FindsTheLargestProductsWithTiesToTheLowestRow) {
    Random random(1);
    for (const bool dense : {false, true}) {
        for (const auto& [count, asked] : {std::pair(1U, 1U), {131, 203}, {4999, 3}, {1031, 67}}) {
            const Rows rows = host_rows(whole_rows(count, 37, dense, random));
            const Matrix queries = whole_rows(asked, 37, dense, random);
            const auto index = device().neighbours().make_index(rows);
            for (const Wanted wanted : {Wanted{.count = 15},
                                        {.count = 1, .above = 0},
                                        {.count = 200, .above = -3},
                                        {.count = 4, .horizon = 0},
                                        {.count = 4, .horizon = -50},
                                        {.count = 4, .horizon = 750}}) {
                EXPECT_TRUE(index->nearest(queries, wanted) ==
                            naive_nearest(rows->host(), queries, wanted))
                    << dense << ' ' << count << ' ' << wanted.count << ' ' << wanted.horizon;
            }
        }
    }
}

TEST_P(NeighbourContract, SketchesAreTheSignsOfProductsWithTheNoise) {
    Random random(2);
    std::vector<float> noise(noise_starts + sketch_bits);
    for (float& value : noise) value = static_cast<float>(random.below(9)) - 4;
    for (const bool dense : {false, true}) {
        const Rows rows = host_rows(whole_rows(301, 77, dense, random));
        Buffer<Sketch> expected(301, Sketch{});
        for (std::size_t at = 0; at < expected.size() * sketch_bits; ++at) {
            const SparseRow row = rows->host().row(at / sketch_bits);
            const std::size_t bit = at % sketch_bits;
            double sum = 0;
            for (std::size_t i = 0; i < row.size(); ++i)
                sum += row.values[i] * noise[noise_start(row.columns[i]) + bit];
            if (sum > 0) expected[at / sketch_bits][bit / 64] |= std::uint64_t{1} << bit % 64;
        }
        EXPECT_TRUE(device().neighbours().sketch(rows, noise) == expected) << dense;
    }
}

TEST_P(NeighbourContract, ShardsAndBlocksWithinABudgetGiveTheSameGraph) {
    constexpr std::size_t budget = 300'000;
    Random random(3);
    for (const bool dense : {false, true}) {
        const Rows rows = host_rows(whole_rows(1203, 19, dense, random));
        const Matrix& all = rows->host();
        Context context(options(budget));
        EXPECT_GT(shards_for(*open_device(budget), all).size(), 2);
        EXPECT_TRUE(neighbour_graph(rows, 15, -INFINITY, context) ==
                    naive_nearest(all, all, {.count = 15}, true));
        EXPECT_TRUE(earlier_neighbours(rows, 3, 1, context) ==
                    naive_nearest(all, all, {.count = 3, .above = 1, .horizon = 0}));
        const Matrix queries = whole_rows(9, 23, !dense, random);
        EXPECT_TRUE(nearest_rows(rows, queries, 40, 0, context) ==
                    naive_nearest(all, queries, {.count = 40, .above = 0}));
        EXPECT_EQ(context.journal.stages().back().device.substr(0, 3), device_name().substr(0, 3));
    }
}

TEST_P(NeighbourContract, RoundedScoresRepeatAndEqualRowsTie) {
    Random random(4);
    const Matrix distinct = unit_rows(random_rows(501, 300, 40, random));
    std::vector<Index> chosen(3000);
    for (Index& row : chosen) row = random.below(distinct.rows());
    const Matrix sparse = select_rows(distinct, chosen);
    for (const Rows& rows : {host_rows(sparse), host_rows(dense_copy(sparse, 300))}) {
        Context context(options());
        const Neighbours found = nearest_rows(rows, distinct, 20, 0, context);
        const Neighbours expected = naive_nearest(sparse, distinct, {.count = 20, .above = 0});
        for (std::size_t i = 0; i < found.places.size(); ++i) {
            ASSERT_EQ(found.places[i].row, expected.places[i].row) << i;
            if (found.places[i].row != no_index) {
                ASSERT_NEAR(found.places[i].score, expected.places[i].score, 1e-6) << i;
            }
        }
        const ThreadLimit one(1);
        EXPECT_TRUE(nearest_rows(rows, distinct, 20, 0, context) == found);
    }
}

TEST_P(NeighbourContract, SketchesFindNearlyAllThatTheExactSearchFinds) {
    constexpr std::size_t originals = 3000;
    Random random(5);
    // Each copy has lost a sixth of its entries, and all rows lean the same way.
    DenseMatrix made{.width = 96, .values = Buffer<float>(2 * originals * 96)};
    const std::span<float> first_half = std::span(made.values).first(originals * 96);
    for (float& value : first_half) value = static_cast<float>(random.uniform() - 0.35);
    std::ranges::transform(first_half, first_half.end(),
                           [&](float value) { return random.below(6) == 0 ? 0 : value; });
    const Matrix dense = unit_rows(std::move(made));
    for (const Rows& rows : {host_rows(dense), host_rows(sparse_copy(dense))}) {
        Context context(options(2 << 20));
        const Neighbours found = likely_earlier_neighbours(rows, 4, 0.8F, context);
        std::size_t pairs = 0;
        for (Index row = 0; row < found.queries(); ++row) {
            for (const auto [other, score] : found.of(row)) {
                EXPECT_EQ(other + originals, row);
                EXPECT_NEAR(score, dot(dense.row(row), dense.row(other)), 1e-6);
                ++pairs;
            }
        }
        EXPECT_GE(pairs, originals * 995 / 1000);
        const ThreadLimit one(1);
        EXPECT_TRUE(likely_earlier_neighbours(rows, 4, 0.8F, context) == found);
    }
}

LEXATLAS_ON_EACH_DEVICE(NeighbourContract);

}  // namespace
}  // namespace lexatlas::test
