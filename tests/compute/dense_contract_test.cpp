#include <cmath>
#include <numeric>

#include "compute/cpu/cpu_device.hpp"
#include "core/parallel.hpp"
#include "svm/kernel/cholesky.hpp"
#include "svm/kernel/kernel_matrix.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"

namespace lexatlas::test {
namespace {

using DenseContract = OnEachDevice;

std::vector<double> random_values(std::size_t count, Random& random) {
    std::vector<double> values(count);
    for (double& value : values) value = random.uniform() - 0.5;
    return values;
}

TEST_P(DenseContract, CholeskySolvesWeightedGramMatricesOfAwkwardSizes) {
    Random random(1);
    DenseOps& ops = device().dense();
    for (const SparseMatrix& x : {random_rows(300, 1, 1, random), random_rows(500, 131, 3, random),
                                  random_clouds(2100, 64, 2, random).rows}) {
        const std::size_t size = x.width;
        std::vector<double> weights = random_values(x.rows(), random);
        for (double& weight : weights) weight += 0.5;
        Dense a(size, std::vector<double>(size));
        for (std::size_t r = 0; const std::vector<double>& row : dense_of(x)) {
            for (std::size_t at = 0; at < size * size; ++at)
                a[at / size][at % size] += weights[r] * row[at / size] * row[at % size];
            ++r;
        }
        for (std::size_t i = 0; i < size; ++i) a[i][i] = 2 * a[i][i] + 0.5;
        DoubleMatrix matrix = ops.make(size, size, {});
        ops.add_gram(host_rows(in_smaller_form(copy_of(x))), weights, matrix);
        ops.change_diagonal(matrix, 2, std::vector<double>(size, 0.5));
        const Cholesky factor(std::move(matrix), ops);

        for (const std::size_t count : {1, 67}) {
            const std::vector<double> right = random_values(count * size, random);
            const std::vector<double> solved = factor.solve(right);
            for (std::size_t at = 0; at < right.size(); ++at)
                ASSERT_NEAR(std::inner_product(a[at % size].begin(), a[at % size].end(),
                                               &solved[at / size * size], 0.0),
                            right[at], 1e-9);
        }
        const std::vector<double> diagonal = factor.inverse_diagonal();
        for (std::size_t i = 0; i < size; i += 13) {
            std::vector<double> unit(size);
            unit[i] = 1;
            EXPECT_NEAR(diagonal[i], factor.solve(unit)[i], 1e-10);
        }
    }
}

TEST_P(DenseContract, AMatrixWithNoFactorSolvesToNan) {
    constexpr std::size_t size = 100;
    DenseOps& ops = device().dense();
    std::vector<double> diagonal(size, 1);
    diagonal[70] = -1;
    DoubleMatrix matrix = ops.make(size, size, {});
    ops.change_diagonal(matrix, 0, diagonal);
    EXPECT_THAT(Cholesky(std::move(matrix), ops).solve(diagonal), testing::Each(testing::IsNan()));
}

TEST_P(DenseContract, ProductsTakePartsOfMatricesInEitherOrder) {
    constexpr std::size_t side = 150;
    Random random(3);
    DenseOps& ops = device().dense();
    std::vector<double> values = random_values(side * side, random);
    const DoubleMatrix factors = ops.make(side, side, values);
    for (unsigned bits = 0; bits < 64; ++bits) {
        const auto length = [&](unsigned bit, std::size_t many) {
            return (bits & bit) != 0 ? many : 1;
        };
        const auto part = [&](double* data, unsigned bit, std::size_t rows, std::size_t columns) {
            const DoubleView whole{.data = data, .rows = side, .columns = side};
            return ((bits & bit) != 0 ? whole.transposed() : whole)
                .some_rows(1, rows)
                .some_columns(2, columns);
        };
        const auto product_of = [&](double* read, double* written) {
            return DenseProduct<double>{.a = part(read, 8, length(1, 131), length(2, 19)),
                                        .b = part(read, 16, length(2, 19), length(4, 133)),
                                        .c = part(written, 32, length(1, 131), length(4, 133)),
                                        .factor = 2,
                                        .kept = 0.5 * (bits % 3)};
        };
        std::vector<double> wanted = values;
        const auto [a, b, c, factor, kept] = product_of(values.data(), wanted.data());
        for (std::size_t at = 0; at < c.rows * c.columns; ++at) {
            const auto [i, j] = std::pair(at / c.columns, at % c.columns);
            *c.at(i, j) *= kept;
            for (std::size_t k = 0; k < a.columns; ++k)
                *c.at(i, j) += factor * *a.at(i, k) * *b.at(k, j);
        }
        const DoubleMatrix result = ops.make(side, side, values);
        ops.multiply(product_of(factors.data, result.data));
        ASSERT_THAT(ops.read(result), testing::Pointwise(testing::DoubleNear(1e-12), wanted))
            << bits;
    }
}

TEST(CpuAlgebra, KernelProductsAreTheSameOnAnyThreadsAndInAnyShards) {
    Random random(4);
    const Rows rows = host_rows(random_rows(3 * shard_rows + 7, 40, 6, random));
    const Rows columns = host_rows(random_rows(9001, 40, 6, random));
    const auto cpu = make_cpu_device();
    for (const std::size_t count : {1, 3, 21}) {
        const std::vector<double> block = random_values(count * 9001, random);
        const auto last_output = [&](std::size_t threads, std::size_t first) {
            const ThreadLimit limit(threads);
            const auto found =
                KernelMatrix({.gamma = 0.1}, some_rows(rows, first, rows->shape().rows), columns,
                             count, *cpu)
                    .multiply(block);
            return std::vector(found.end() - 2 * shard_rows, found.end());
        };
        EXPECT_EQ(last_output(1, 0), last_output(3, shard_rows)) << count;
    }
}

TEST_P(DenseContract, KernelProductsAreTheSameFusedOrThroughATable) {
    Random random(2);
    for (const std::size_t features : {3, 23, 70}) {
        const SparseMatrix rows = random_rows(523, features, 4, random);
        const SparseMatrix columns = random_rows(2177, features, 4, random);
        const Dense left = dense_of(rows);
        const Dense right = dense_of(columns);
        for (const auto& [type, count] :
             {std::pair(KernelType::rbf, 1U), {KernelType::polynomial, 3}, {KernelType::rbf, 9}}) {
            const std::vector<double> block = random_values(count * right.size(), random);
            const std::vector<double> found =
                KernelMatrix({.type = type, .degree = 2, .gamma = 0.1, .coef0 = 1}, host_rows(rows),
                             host_rows(columns), count, device())
                    .multiply(block);
            ASSERT_EQ(found.size(), count * left.size());
            for (std::size_t at = 0; at < found.size(); at += 29) {
                double sum = 0;
                for (std::size_t c = 0; c < right.size(); ++c) {
                    const std::vector<double>& row = left[at % left.size()];
                    const double product =
                        std::inner_product(row.begin(), row.end(), right[c].begin(), 0.0);
                    const double distance = squared_norm(rows.row(at % left.size())) +
                                            squared_norm(columns.row(c)) - 2 * product;
                    sum += block[at / left.size() * right.size() + c] *
                           (type == KernelType::rbf ? std::exp(-0.1 * distance)
                                                    : std::pow(0.1 * product + 1, 2));
                }
                ASSERT_NEAR(found[at], sum, 1e-4) << features;
            }
        }
    }
}

LEXATLAS_ON_EACH_DEVICE(DenseContract);

}  // namespace
}  // namespace lexatlas::test
