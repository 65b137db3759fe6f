#include "tests/support/samples.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace lexatlas::test {
namespace {

Index skewed(std::size_t limit, Random& random) {
    return static_cast<Index>(std::pow(random.uniform(), 3) * static_cast<double>(limit));
}

}  // namespace

Dense dense_of(const SparseMatrix& matrix) {
    Dense dense(matrix.rows(), std::vector<double>(matrix.width));
    for (std::size_t r = 0; r < matrix.rows(); ++r) {
        const SparseRow row = matrix.row(r);
        for (std::size_t i = 0; i < row.size(); ++i) dense[r].at(row.columns[i]) = row.values[i];
    }
    return dense;
}

SparseMatrix sparse_of(const Dense& rows) {
    SparseMatrix matrix{.width = rows.front().size()};
    for (const std::vector<double>& row : rows) {
        for (Index c = 0; c < row.size(); ++c) {
            if (row[c] != 0) matrix.push(c, static_cast<float>(row[c]));
        }
        matrix.end_row();
    }
    return matrix;
}

SparseMatrix random_rows(std::size_t rows, std::size_t width, std::size_t entries, Random& random) {
    SparseMatrix matrix{.width = width};
    for (std::size_t r = 1; r <= rows; ++r) {
        std::set<Index> columns;
        const std::size_t draws = r % 29 == 0 ? 40 * entries : 1 + random.below(2 * entries);
        for (std::size_t i = 0; i < draws && r % 17 != 0; ++i)
            columns.insert(skewed(width, random));
        for (const Index column : columns)
            matrix.push(column, static_cast<float>(0.05 + random.uniform()));
        matrix.end_row();
    }
    return matrix;
}

std::string LabelledRows::libsvm(bool regression) const {
    std::string text;
    for (std::size_t r = 0; r < rows.rows(); ++r) {
        text += fmt::format("{}", regression ? values[r] : classes[r] + 1);
        const SparseRow row = rows.row(r);
        for (std::size_t i = 0; i < row.size(); ++i)
            text += fmt::format(" {}:{}", row.columns[i], row.values[i]);
        text += '\n';
    }
    return text;
}

LabelledRows random_clouds(std::size_t rows, std::size_t features, std::size_t classes,
                           Random& random) {
    LabelledRows data{.rows = {.width = features + 1}, .classes = {}, .values = {}};
    for (std::size_t r = 0; r < rows; ++r) {
        const Index c = r < classes ? r : random.below(classes);
        double sum = 0;
        for (Index f = 1; f <= features; ++f) {
            const double value =
                0.5 * std::sin(2.3 * f * (c + 1)) + 1.2 * (random.uniform() - random.uniform());
            data.rows.push(f, static_cast<float>(value));
            sum += value / f;
        }
        data.rows.end_row();
        data.classes.push_back(c);
        data.values.push_back(3 * std::sin(sum) + 0.3 * random.uniform());
    }
    return data;
}

std::string topic_documents(std::size_t documents, std::size_t topics, std::uint64_t seed) {
    Random random(seed);
    const auto letters = [&](std::size_t limit) {
        const Index number = skewed(limit, random);
        return std::string{static_cast<char>('a' + number % 26),
                           static_cast<char>('a' + number / 26)};
    };
    std::string lines;
    for (std::size_t d = 0; d < documents; ++d) {
        const char topic = static_cast<char>('A' + d % topics);
        std::string text = "The";
        for (int word = 0; word < 30; ++word) {
            text += word % 3 == 0 ? fmt::format(" topic{}{}", topic, letters(60))
                                  : fmt::format(" {}filler", letters(400));
        }
        lines += fmt::format("{{\"id\": \"d{}\", \"text\": \"{}.\", \"label\": \"{}\"}}\n", d, text,
                             topic);
    }
    return lines;
}

}  // namespace lexatlas::test
