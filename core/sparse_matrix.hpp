#pragma once

#include <span>

#include "core/buffer.hpp"

namespace lexatlas {

struct SparseRow {
    std::span<const Index> columns;
    std::span<const float> values;

    [[nodiscard]] std::size_t size() const { return columns.size(); }
    [[nodiscard]] bool empty() const { return columns.empty(); }
};

/// Compressed sparse rows. Columns ascend within a row.
struct SparseMatrix {
    std::size_t width = 0;
    Buffer<std::uint64_t> offsets{0};
    Buffer<Index> columns{};
    Buffer<float> values{};

    [[nodiscard]] std::size_t rows() const { return offsets.size() - 1; }
    [[nodiscard]] std::size_t nonzeros() const { return columns.size(); }
    [[nodiscard]] SparseRow row(std::size_t number) const {
        const std::size_t first = offsets[number];
        const std::size_t count = offsets[number + 1] - first;
        return {.columns = {columns.data() + first, count},
                .values = {values.data() + first, count}};
    }

    void push(Index column, float value) {
        columns.push_back(column);
        values.push_back(value);
    }
    void end_row() { offsets.push_back(columns.size()); }

    bool operator==(const SparseMatrix&) const = default;
    void serialize(auto& archive) { archive(width, offsets, columns, values); }
};

SparseMatrix transpose(const SparseMatrix& matrix);
SparseMatrix select_rows(const SparseMatrix& matrix, std::span<const Index> rows);

/// On all threads.
SparseMatrix copy_of(const SparseMatrix& matrix);

/// The parts one above another, as wide as the widest.
SparseMatrix stack(std::span<const SparseMatrix> parts);

/// The parts side by side. All have as many rows.
SparseMatrix join_columns(std::vector<SparseMatrix> parts);

/// Per group: its items, in order. An item whose group is `no_index` is in none.
std::vector<std::vector<Index>> members_of(std::span<const Index> groups, std::size_t count);

/// One row for each set of rows: their sum.
SparseMatrix sum_rows(const SparseMatrix& matrix, std::span<const std::vector<Index>> sets);

std::vector<double> column_totals(const SparseMatrix& matrix);

double dot(const SparseRow& left, const SparseRow& right);
double squared_norm(const SparseRow& row);

}  // namespace lexatlas
