#include "core/sparse_matrix.hpp"

#include <algorithm>
#include <utility>

#include "core/parallel.hpp"

namespace lexatlas {

SparseMatrix transpose(const SparseMatrix& matrix) {
    // Each band of rows counts its own entries per column, and then knows where to write them.
    const std::size_t bands =
        std::clamp<std::size_t>(matrix.nonzeros() / (4 * matrix.width + 65536), 1, thread_count());
    const auto band_start = [&](std::size_t band) { return matrix.rows() * band / bands; };
    std::vector<std::vector<std::uint64_t>> cursors(bands);
    parallel_for(bands, [&](std::size_t band) {
        cursors[band].resize(matrix.width);
        for (auto at = matrix.offsets[band_start(band)]; at < matrix.offsets[band_start(band + 1)];
             ++at) {
            ++cursors[band][matrix.columns[at]];
        }
    });

    SparseMatrix result{.width = matrix.rows()};
    std::uint64_t total = 0;
    for (std::size_t column = 0; column < matrix.width; ++column) {
        for (auto& cursor : cursors) total += std::exchange(cursor[column], total);
        result.offsets.push_back(total);
    }
    result.columns.resize(total);
    result.values.resize(total);
    parallel_for(bands, [&](std::size_t band) {
        for (std::size_t row = band_start(band); row < band_start(band + 1); ++row) {
            for (auto at = matrix.offsets[row]; at < matrix.offsets[row + 1]; ++at) {
                const auto place = cursors[band][matrix.columns[at]]++;
                result.columns[place] = row;
                result.values[place] = matrix.values[at];
            }
        }
    });
    return result;
}

SparseMatrix select_rows(const SparseMatrix& matrix, std::span<const Index> rows) {
    SparseMatrix result{.width = matrix.width};
    for (const Index row : rows) {
        result.offsets.push_back(result.offsets.back() + matrix.row(row).size());
    }
    result.columns.resize(result.offsets.back());
    result.values.resize(result.offsets.back());
    parallel_for(rows.size(), [&](std::size_t i) {
        const SparseRow row = matrix.row(rows[i]);
        std::ranges::copy(row.columns, result.columns.data() + result.offsets[i]);
        std::ranges::copy(row.values, result.values.data() + result.offsets[i]);
    });
    return result;
}

SparseMatrix copy_of(const SparseMatrix& matrix) {
    SparseMatrix copy{.width = matrix.width,
                      .offsets = matrix.offsets,
                      .columns = Buffer<Index>(matrix.nonzeros()),
                      .values = Buffer<float>(matrix.nonzeros())};
    parallel_ranges(matrix.nonzeros(), [&](std::size_t first, std::size_t last) {
        std::copy_n(&matrix.columns[first], last - first, &copy.columns[first]);
        std::copy_n(&matrix.values[first], last - first, &copy.values[first]);
    });
    return copy;
}

SparseMatrix stack(std::span<const SparseMatrix> parts) {
    SparseMatrix result;
    std::vector<std::uint64_t> starts;
    for (const SparseMatrix& part : parts) {
        result.width = std::max(result.width, part.width);
        starts.push_back(result.offsets.back());
        for (const auto offset : std::span(part.offsets).subspan(1)) {
            result.offsets.push_back(starts.back() + offset);
        }
    }
    result.columns.resize(result.offsets.back());
    result.values.resize(result.offsets.back());
    parallel_for(parts.size(), [&](std::size_t i) {
        std::ranges::copy(parts[i].columns, result.columns.data() + starts[i]);
        std::ranges::copy(parts[i].values, result.values.data() + starts[i]);
    });
    return result;
}

std::vector<std::vector<Index>> members_of(std::span<const Index> groups, std::size_t count) {
    std::vector<std::vector<Index>> members(count);
    for (Index item = 0; item < groups.size(); ++item) {
        if (groups[item] != no_index) members[groups[item]].push_back(item);
    }
    return members;
}

SparseMatrix sum_rows(const SparseMatrix& matrix, std::span<const std::vector<Index>> sets) {
    std::vector<SparseMatrix> sums(sets.size(), {.width = matrix.width});
    parallel_tasks(sets.size(), [&](std::size_t s) {
        std::vector<float> dense(matrix.width);
        for (const Index number : sets[s]) {
            const SparseRow row = matrix.row(number);
            for (std::size_t i = 0; i < row.size(); ++i) dense[row.columns[i]] += row.values[i];
        }
        for (Index column = 0; column < matrix.width; ++column) {
            if (dense[column] != 0) sums[s].push(column, dense[column]);
        }
        sums[s].end_row();
    });
    return stack(sums);
}

double dot(const SparseRow& left, const SparseRow& right) {
    double sum = 0;
    for (std::size_t i = 0, j = 0; i < left.size() && j < right.size();) {
        const Index a = left.columns[i];
        const Index b = right.columns[j];
        if (a == b) sum += double{left.values[i]} * right.values[j];
        i += a <= b ? 1 : 0;
        j += b <= a ? 1 : 0;
    }
    return sum;
}

double squared_norm(const SparseRow& row) {
    double sum = 0;
    for (const double value : row.values) sum += value * value;
    return sum;
}

}  // namespace lexatlas
