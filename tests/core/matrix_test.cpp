#include "core/matrix.hpp"

#include <gmock/gmock.h>

#include "compute/ops/rows.hpp"
#include "core/bytes.hpp"
#include "tests/support/samples.hpp"

namespace lexatlas::test {
namespace {

using testing::ElementsAre;

Matrix held_densely(const Dense& rows) {
    return dense_copy(sparse_of(rows), rows.front().size());
}

TEST(Matrix, IsDenseFromHalfItsEntriesOn) {
    const Dense half{{1, 0}, {0, 2}};
    const Dense less{{1, 0, 0}, {0, 2, 0}};
    EXPECT_EQ(in_smaller_form(sparse_of(half)), held_densely(half));
    EXPECT_EQ(in_smaller_form(held_densely(half)), held_densely(half));
    EXPECT_EQ(in_smaller_form(held_densely(less)), Matrix(sparse_of(less)));
    EXPECT_EQ(in_smaller_form(SparseMatrix{}), Matrix());
}

TEST(Matrix, ADenseRowListsEveryColumn) {
    const Matrix matrix = held_densely({{1, 0, 2}, {0, 3, 0}});
    EXPECT_THAT(matrix.row(1).columns, ElementsAre(0, 1, 2));
    EXPECT_THAT(matrix.row(1).values, ElementsAre(0, 3, 0));
    EXPECT_EQ(unpack<Matrix>(pack(matrix)), matrix);
}

TEST(Matrix, DenseRowsStayDenseAndGiveWhatSparseOnesDo) {
    Random random(1);
    const Matrix sparse = random_rows(150, 7, 5, random);
    const Matrix dense = dense_copy(sparse, 7);
    const auto expect_alike = [&](const auto& change) {
        const Matrix changed = change(dense);
        EXPECT_NE(changed.dense(), nullptr);
        EXPECT_EQ(sparse_copy(changed), change(sparse).sparse());
    };
    expect_alike([](const Matrix& m) { return transpose(m); });
    expect_alike([](const Matrix& m) { return select_rows(m, std::vector<Index>{149, 0, 0, 17}); });
    expect_alike([](const Matrix& m) { return widened(m, 9); });
    expect_alike([](const Matrix& m) { return stack({m, m}); });
    const std::vector<std::vector<Index>> sets{{3, 1, 4}, {}, {149}};
    EXPECT_EQ(sum_rows(dense, sets), sum_rows(sparse, sets));
}

TEST(Matrix, UnlikePartsStackAsSparseRows) {
    EXPECT_EQ(stack({held_densely({{1, 0}}), sparse_of({{0, 0, 2}}), held_densely({{3}})}).sparse(),
              sparse_of({{1, 0, 0}, {0, 0, 2}, {3, 0, 0}}));
}

TEST(Features, TheDenseBlockComesAfterTheSparseOne) {
    const Features both{.sparse = host_rows(sparse_of({{1, 0}, {0, 2}})),
                        .dense = host_rows(held_densely({{3, 0}, {4, 5}}))};
    EXPECT_EQ(both.shape().width, 4);
    EXPECT_EQ(both.select(std::vector<Index>{1, 0}).joined()->host().sparse(),
              sparse_of({{0, 2, 4, 5}, {1, 0, 3, 0}}));
    EXPECT_EQ(Features::of(both.dense).joined(), both.dense);
}

}  // namespace
}  // namespace lexatlas::test
