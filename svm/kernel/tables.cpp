#include "svm/kernel/tables.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace lexatlas {
namespace {

/// A scattered product costs about this many dense ones.
constexpr double scatter_cost = 8;
/// Past this gamma |x|^2, distances that come from dot products lose too many digits.
constexpr double largest_safe_exponent = 50;
/// Matrix units lose more.
constexpr double largest_exponent_for_products = 16;
/// With fewer rows, measuring them directly takes no time to speak of.
constexpr std::size_t fewest_rows_for_products = 20'000;

/// The mean number of features that two rows share, from a sample of pairs.
double mean_overlap(const Matrix& matrix) {
    const std::size_t samples = std::min<std::size_t>(matrix.rows(), 256);
    std::size_t shared = 0;
    std::vector<Index> common;
    for (std::size_t i = 0; i < samples; ++i) {
        const std::size_t row = i * matrix.rows() / samples;
        common.clear();
        std::ranges::set_intersection(matrix.row(row).columns,
                                      matrix.row((row * 7919 + 1) % matrix.rows()).columns,
                                      std::back_inserter(common));
        shared += common.size();
    }
    return static_cast<double>(shared) / static_cast<double>(std::max<std::size_t>(samples, 1));
}

double largest_squared_norm(const Matrix& matrix) {
    std::vector<double> norms(matrix.rows() + 1);
    parallel_for(matrix.rows(),
                 [&](std::size_t row) { norms[row] = squared_norm(matrix.row(row)); });
    return std::ranges::max(norms);
}

/// With `features` as its columns, in order, and as wide as they are many.
Rows renumbered(SparseMatrix matrix, std::span<const Index> features) {
    matrix.width = features.size();
    parallel_for(matrix.nonzeros(), [&](std::size_t at) {
        matrix.columns[at] =
            std::ranges::lower_bound(features, matrix.columns[at]) - features.begin();
    });
    return host_rows(std::move(matrix));
}

Rows widened(const Rows& rows, std::size_t width) {
    return rows->shape().width == width ? rows : host_rows(widened(rows->host(), width));
}

/// Gives both sides one width, without the gaps of hashed or otherwise huge feature numbers.
void share_features(TableSpec& spec) {
    const bool same = spec.rows == spec.columns;
    const std::size_t width = std::max(spec.rows->shape().width, spec.columns->shape().width);
    if (width <= spec.rows->shape().nonzeros + spec.columns->shape().nonzeros + 1024) {
        spec.rows = widened(spec.rows, width);
        spec.columns = same ? spec.rows : widened(spec.columns, width);
        return;
    }
    SparseMatrix rows = sparse_copy(spec.rows->host());
    SparseMatrix columns = sparse_copy(spec.columns->host());
    std::vector<Index> features(rows.columns.begin(), rows.columns.end());
    features.insert(features.end(), columns.columns.begin(), columns.columns.end());
    std::ranges::sort(features);
    features.erase(std::ranges::unique(features).begin(), features.end());
    spec.columns = renumbered(std::move(columns), features);
    spec.rows = same ? spec.columns : renumbered(std::move(rows), features);
}

float value_at(const SparseRow& row, Index column) {
    if (column < row.size() && row.columns[column] == column) return row.values[column];
    const auto found = std::ranges::lower_bound(row.columns, column);
    return found != row.columns.end() && *found == column ? row.values[found - row.columns.begin()]
                                                          : 0;
}

Rows precomputed_entries(const Matrix& rows, const Matrix& columns) {
    if (columns.rows() == 0) return host_rows(transpose(SparseMatrix{.width = rows.rows()}));
    DenseMatrix entries{.width = columns.rows(),
                        .values = Buffer<float>(rows.rows() * columns.rows())};
    parallel_for(rows.rows(), [&](std::size_t r) {
        for (Index c = 0; c < entries.width; ++c)
            entries.row(r)[c] =
                value_at(rows.row(r), static_cast<Index>(value_at(columns.row(c), 0)));
    });
    return host_rows(std::move(entries));
}

std::size_t dense_bytes(const TableSpec& spec) {
    return sizeof(float) * (spec.rows->shape().rows + spec.width()) *
           (round_up(spec.rows->shape().width, 16) + 2);
}

}  // namespace

TableLayout best_layout(const Kernel& kernel, const Matrix& columns) {
    const bool faster =
        static_cast<double>(columns.width()) <= scatter_cost * (mean_overlap(columns) + 2);
    const double exponent =
        kernel.type == KernelType::rbf ? kernel.gamma * largest_squared_norm(columns) : 0;
    if (!faster)
        return exponent > largest_safe_exponent ? TableLayout::dense : TableLayout::postings;
    return exponent <= largest_exponent_for_products && columns.rows() >= fewest_rows_for_products
               ? TableLayout::products
               : TableLayout::dense;
}

TableSpec plan_table(const Kernel& kernel, const Rows& rows, const Rows& columns,
                     std::size_t memory, std::optional<TableLayout> layout) {
    if (kernel.type == KernelType::precomputed)
        return {.rows = precomputed_entries(rows->host(), columns->host())};
    TableSpec spec{
        .rows = rows,
        .columns = columns,
        .measure = kernel.type == KernelType::rbf ? Measure::squared_distance : Measure::dot};
    share_features(spec);
    if (dense_bytes(spec) <= memory / 2)
        spec.layout = layout ? *layout : best_layout(kernel, spec.columns->host());
    return spec;
}

std::size_t table_overhead(const TableSpec& spec) {
    const DeviceRows::Shape rows = spec.rows->shape();
    const std::size_t own = 8 * (rows.nonzeros + rows.rows);
    if (!spec.columns) return own;
    const std::size_t others = 8 * (spec.columns->shape().nonzeros + spec.width());
    if (spec.layout != TableLayout::postings) return own + others + dense_bytes(spec);
    // Scaled copies, the transpose and its scratch space, and where each term's postings lie.
    return 2 * own + 4 * others + rows.width * (24 + spec.width() / 2048);
}

std::size_t line_bytes(const TableSpec& spec) {
    return sizeof(float) * round_up(std::max<std::size_t>(spec.width(), 1), 32);
}

Work table_work(const Matrix& sample, double entries) {
    constexpr double seconds_per_entry = 1.5e-9;
    constexpr double seconds_per_product = 4e-11;
    const double products =
        std::min(static_cast<double>(sample.width()), scatter_cost * mean_overlap(sample));
    return {.core_seconds = entries * (seconds_per_entry + seconds_per_product * products)};
}

std::size_t first_lines(const TableSpec& spec, Device& device) {
    constexpr double cheap_entry = 5e-9;
    constexpr std::size_t bytes = std::size_t{192} << 20;
    if (device.name() != "cpu" ||
        (spec.columns && table_work(spec.columns->host(), 1).core_seconds > cheap_entry))
        return spec.lines;
    return std::max(bytes / line_bytes(spec), 4 * device.kernels().limits().working_set);
}

LineCache::LineCache(KernelTable& table, std::size_t rows, std::size_t lines)
    : table_(table),
      lines_(rows, no_index),
      rows_(lines, no_index),
      last_uses_(lines),
      reused_(lines),
      computed_(rows),
      in_use_(lines) {}

void LineCache::spare_lines(std::size_t lines) {
    if (lines >= rows_.size()) return;
    std::ranges::fill(lines_, no_index);
    std::ranges::fill(rows_, no_index);
    in_use_ = lines;
    hand_ = 0;
    held_ = 0;
    sparing_ = true;
}

Index LineCache::line_for(Index row) {
    if (complete()) return row;
    const bool grows = computed_[row] && in_use_ < rows_.size();
    computed_[row] = true;
    return grows ? in_use_++ : evict();
}

/// The clock algorithm: a line that was used again since the hand last passed gets another turn.
Index LineCache::evict() {
    for (;; hand_ = (hand_ + 1) % in_use_) {
        if (last_uses_[hand_] == loads_) continue;
        if (!reused_[hand_]) break;
        reused_[hand_] = false;
    }
    if (rows_[hand_] != no_index) lines_[rows_[hand_]] = no_index;
    return hand_;
}

std::vector<Index> LineCache::load(std::span<const Index> rows) {
    ++loads_;
    for (const Index row : rows) {
        if (row == no_index || lines_[row] == no_index) continue;
        last_uses_[lines_[row]] = loads_;
        reused_[lines_[row]] = true;
    }
    std::vector<Index> lines;
    std::vector<Index> new_rows;
    std::vector<Index> new_lines;
    for (const Index row : rows) {
        if (row != no_index && lines_[row] == no_index) {
            const Index line = lines_[row] = line_for(row);
            held_ += rows_[line] == no_index ? 1 : 0;
            rows_[line] = row;
            last_uses_[line] = loads_;
            new_rows.push_back(row);
            new_lines.push_back(line);
        }
        lines.push_back(row == no_index ? no_index : lines_[row]);
    }
    if (!new_rows.empty()) table_.fill(new_rows, new_lines);
    return lines;
}

}  // namespace lexatlas
