#include "core/sparse_matrix.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <bit>
#include "core/parallel.hpp"

namespace lexatlas {

namespace {

/// For a few long rows, such as the sums of classes: each band of columns finds its part of each
/// row.
SparseMatrix transpose_by_columns(const SparseMatrix& matrix) {
    constexpr std::size_t band_columns = 4096;
    const auto for_each_entry = [&](std::size_t band, const auto& visit) {
        for (Index r = 0; r < matrix.rows(); ++r) {
            const SparseRow row = matrix.row(r);
            std::size_t i =
                std::ranges::lower_bound(row.columns, band * band_columns) - row.columns.begin();
            for (; i < row.size() && row.columns[i] < (band + 1) * band_columns; ++i)
                visit(r, row.columns[i], row.values[i]);
        }
    };
    const std::size_t bands = divide_up(matrix.width, band_columns);
    SparseMatrix result{.width = matrix.rows(),
                        .columns = Buffer<Index>(matrix.nonzeros()),
                        .values = Buffer<float>(matrix.nonzeros())};
    result.offsets.assign(matrix.width + 1, 0);
    parallel_for(bands, [&](std::size_t band) {
        for_each_entry(band, [&](Index /*row*/, Index column, float /*value*/) {
            ++result.offsets[column + 1];
        });
    });
    // Each column's cursor is one place on, where it ends as the next column's start.
    std::exclusive_scan(result.offsets.begin(), result.offsets.end(), result.offsets.begin(),
                        std::uint64_t{0});
    parallel_for(bands, [&](std::size_t band) {
        for_each_entry(band, [&](Index row, Index column, float value) {
            const std::uint64_t place = result.offsets[column + 1]++;
            result.columns[place] = row;
            result.values[place] = value;
        });
    });
    return result;
}

}  // namespace

SparseMatrix transpose(const SparseMatrix& matrix) {
    if (matrix.nonzeros() > 2000 * matrix.rows() && matrix.width > 16 * matrix.rows())
        return transpose_by_columns(matrix);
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

SparseMatrix join_columns(std::vector<SparseMatrix> parts) {
    if (parts.size() == 1) return std::move(parts.front());
    SparseMatrix joined;
    joined.offsets.assign(parts.front().offsets.size(), 0);
    for (const SparseMatrix& part : parts) {
        joined.width += part.width;
        std::ranges::transform(joined.offsets, part.offsets, joined.offsets.begin(), std::plus{});
    }
    joined.columns.resize(joined.offsets.back());
    joined.values.resize(joined.offsets.back());
    parallel_for(joined.rows(), [&](std::size_t r) {
        std::uint64_t at = joined.offsets[r];
        for (Index first = 0; const SparseMatrix& part : parts) {
            for (auto from = part.offsets[r]; from < part.offsets[r + 1]; ++from, ++at) {
                joined.columns[at] = first + part.columns[from];
                joined.values[at] = part.values[from];
            }
            first += part.width;
        }
    });
    return joined;
}

std::vector<std::vector<Index>> members_of(std::span<const Index> groups, std::size_t count) {
    std::vector<std::vector<Index>> members(count);
    for (Index item = 0; item < groups.size(); ++item) {
        if (groups[item] != no_index) members[groups[item]].push_back(item);
    }
    return members;
}

SparseMatrix sum_rows(const SparseMatrix& matrix, std::span<const std::vector<Index>> sets) {
    // Each thread gathers its sets' sums in one place, since fresh memory costs more than the
    // adding.
    const std::size_t shares = std::min(sets.size(), thread_count());
    std::vector<SparseMatrix> parts(shares, {.width = matrix.width});
    parallel_tasks(shares, [&](std::size_t share) {
        const auto own =
            sets.subspan(sets.size() * share / shares,
                         sets.size() * (share + 1) / shares - sets.size() * share / shares);
        std::size_t entries = 0;
        for (const std::vector<Index>& set : own) {
            for (const Index number : set) entries += matrix.row(number).size();
        }
        SparseMatrix& sums = parts[share];
        sums.columns.reserve(std::min(entries, own.size() * matrix.width));
        sums.values.reserve(sums.columns.capacity());
        std::vector<float> dense(matrix.width);
        std::vector<std::uint64_t> touched(divide_up(matrix.width, 64));
        for (const std::vector<Index>& set : own) {
            for (const Index number : set) {
                const SparseRow row = matrix.row(number);
                for (std::size_t i = 0; i < row.size(); ++i) {
                    dense[row.columns[i]] += row.values[i];
                    touched[row.columns[i] / 64] |= std::uint64_t{1} << row.columns[i] % 64;
                }
            }
            for (std::size_t word = 0; word < touched.size(); ++word) {
                for (std::uint64_t& bits = touched[word]; bits != 0; bits &= bits - 1) {
                    const Index column = 64 * word + std::countr_zero(bits);
                    if (dense[column] != 0) sums.push(column, std::exchange(dense[column], 0.0F));
                }
            }
            sums.end_row();
        }
    });
    return stack(parts);
}

std::vector<double> column_totals(const SparseMatrix& matrix) {
    // The bands are fixed, and with them the order of the sums.
    const std::size_t bands =
        std::clamp<std::size_t>(matrix.nonzeros() / (8 * matrix.width + 65536), 1, 16);
    std::vector totals(bands, std::vector<double>(matrix.width));
    parallel_for(bands, [&](std::size_t band) {
        for (std::size_t at = matrix.nonzeros() * band / bands;
             at < matrix.nonzeros() * (band + 1) / bands; ++at)
            totals[band][matrix.columns[at]] += matrix.values[at];
    });
    for (std::size_t band = 1; band < bands; ++band)
        std::ranges::transform(totals[0], totals[band], totals[0].begin(), std::plus{});
    return std::move(totals[0]);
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
