#pragma once

#include <span>
#include <vector>

#include <optional>
#include "compute/ops/device.hpp"
#include "compute/schedule/work.hpp"

namespace lexatlas {

/// A table of `rows` against `columns` for a kernel, with the layout that is fastest among those
/// that are exact enough, and with no lines yet. `kernel` has the largest gamma that will be used.
///
/// For a precomputed kernel, column 0 of a row holds its serial number s from 1, and column s of
/// another row holds the kernel value of the two.
TableSpec plan_table(const Kernel& kernel, const Rows& rows, const Rows& columns,
                     std::size_t memory, std::optional<TableLayout> layout = {});

/// What `plan_table` would choose with memory to spare. Tables of some of the rows that are given
/// this agree in every entry.
TableLayout best_layout(const Kernel& kernel, const Matrix& columns);

/// The bytes that a table needs besides its lines, and for each of them.
std::size_t table_overhead(const TableSpec& spec);
std::size_t line_bytes(const TableSpec& spec);

/// Of computing so many entries between rows like those of `sample`.
Work table_work(const Matrix& sample, double entries);

/// How many lines a lone task should start with. On the host a fresh page can cost more than the
/// entries that fill it, and most rows are soon done with.
std::size_t first_lines(const TableSpec& spec, Device& device);

/// Decides which rows of a table are in its lines. A row is computed when it is first asked for,
/// and gives way to others roughly in order of last use.
class LineCache {
public:
    LineCache(KernelTable& table, std::size_t rows, std::size_t lines);

    /// Whether every row has a line of its own: row r is then in line r.
    [[nodiscard]] bool complete() const { return !sparing_ && rows_.size() == lines_.size(); }
    [[nodiscard]] std::size_t lines() const { return in_use_; }

    /// Forgets all rows, and uses only so many lines, and one more for each row that it has to
    /// compute again. So memory is touched only as far as that pays.
    void spare_lines(std::size_t lines);

    /// The lines that now hold `rows`, which must be no more than there are lines unless the cache
    /// is complete. `no_index` stays so.
    std::vector<Index> load(std::span<const Index> rows);

private:
    Index line_for(Index row);
    Index evict();

    KernelTable& table_;
    std::vector<Index> lines_;  ///< Per row.
    std::vector<Index> rows_;   ///< Per line.
    std::vector<std::uint64_t> last_uses_;
    std::vector<bool> reused_;
    std::vector<bool> computed_;  ///< Per row.
    std::size_t in_use_;
    bool sparing_ = false;
    std::uint64_t loads_ = 0;
    std::size_t hand_ = 0;
};

}  // namespace lexatlas
