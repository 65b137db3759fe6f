#pragma once

#include <string>
#include <vector>

#include "core/random.hpp"
#include "core/sparse_matrix.hpp"

// Seeded data for tests.

namespace lexatlas::test {

using Dense = std::vector<std::vector<double>>;

Dense dense_of(const SparseMatrix& matrix);
SparseMatrix sparse_of(const Dense& rows);

/// Positive entries. Low columns are much commoner than high ones, every 17th row is empty, and
/// every 29th is long.
SparseMatrix random_rows(std::size_t rows, std::size_t width, std::size_t entries, Random& random);

struct LabelledRows {
    SparseMatrix rows;
    std::vector<Index> classes;
    std::vector<double> values;  ///< A smooth function of the row, with noise.

    /// As a LIBSVM file, labelled by class from 1 or by value.
    [[nodiscard]] std::string libsvm(bool regression = false) const;
};

/// Overlapping clouds in columns 1 to `features`, with the classes in random order.
LabelledRows random_clouds(std::size_t rows, std::size_t features, std::size_t classes,
                           Random& random);

/// JSON Lines. Document d is about topic d % topics, whose words start with "topicA", "topicB", ...
std::string topic_documents(std::size_t documents, std::size_t topics, std::uint64_t seed);

}  // namespace lexatlas::test
