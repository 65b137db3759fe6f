#include "features/neighbours/search.hpp"

#include <ranges>

#include "core/statistics.hpp"
#include "features/copies.hpp"

namespace lexatlas {
namespace {

/// Between two reports of progress.
constexpr std::size_t batch_queries = 8192;
/// A GPU picks a query's neighbours one after another, which pays only for so many.
constexpr std::size_t most_on_gpu = 1024;

/// `more` is from a shard that starts at `first_row`.
void merge_into(std::span<Neighbour> places, std::span<const Neighbour> more, Index first_row) {
    std::vector<Neighbour> all(places.begin(), places.end());
    for (const auto [row, score] : more) all.push_back({.row = first_row + row, .score = score});
    std::ranges::inplace_merge(all, all.begin() + std::ssize(places), is_nearer);
    std::copy_n(all.begin(), places.size(), places.begin());
}

Neighbours search_on(Device& device, const Rows& rows, const Matrix& queries, const Wanted& wanted,
                     Journal& journal) {
    Neighbours found = Neighbours::none(queries.rows(), wanted.count);
    for (const Batch shard : shards_for(device, rows->host())) {
        const auto index = device.neighbours().make_index(some_rows(rows, shard.first, shard.last));
        for (std::size_t first = 0; first < queries.rows(); first += batch_queries) {
            const std::size_t count = std::min(batch_queries, queries.rows() - first);
            Wanted here = wanted;
            here.horizon += static_cast<std::int64_t>(first - shard.first);
            const Neighbours more =
                index->nearest(select_rows(queries, sequence(count, first)), here);
            parallel_for(count, [&](std::size_t q) {
                merge_into(found.places_of(first + q), more.of(q), shard.first);
            });
            const std::size_t pairs = shard.first * queries.rows() + shard.size() * (first + count);
            journal.progress({.task = "comparing",
                              .done = static_cast<double>(first + count),
                              .unit = "documents",
                              .share = ratio(pairs, rows->shape().rows * queries.rows())});
        }
    }
    return found;
}

Neighbours search_rows(const Rows& rows, const Matrix& queries, const Wanted& wanted,
                       Context& context) {
    Work work = search_work(rows->shape(), static_cast<double>(queries.rows()));
    if (wanted.count > most_on_gpu) work.gpu_cores = 0;
    return context.coordinator.run("neighbours", work, [&](Device& device) {
        return search_on(device, rows, queries, wanted, context.journal);
    });
}

/// Columns that the rows lack add nothing to a product.
Matrix in_form_of(DeviceRows::Shape rows, const Matrix& queries) {
    SparseMatrix cut{.width = rows.width};
    for (std::size_t q = 0; q < queries.rows(); ++q) {
        const SparseRow query = queries.row(q);
        for (std::size_t i = 0; i < query.size() && query.columns[i] < rows.width; ++i)
            cut.push(query.columns[i], query.values[i]);
        cut.end_row();
    }
    return rows.dense ? Matrix(dense_copy(std::move(cut), rows.width)) : Matrix(std::move(cut));
}

/// Libraries round a row's sums by where it stands, so equal rows tie only if one is scored for
/// all. That also spares the work of scoring the others.
class DistinctRows {
public:
    explicit DistinctRows(const Rows& all)
        : copies_(all->host()),
          members_(members_of(copies_.kinds(), copies_.firsts().size())),
          rows_(members_.size() == all->shape().rows ? all : select_rows(all, copies_.firsts())) {}

    [[nodiscard]] const Rows& rows() const { return rows_; }
    [[nodiscard]] Index kind_of(Index row) const { return copies_.kinds()[row]; }

    /// Fills `places` with the rows, but for `skipped`, that some of the distinct ones stand for.
    void expand(std::span<const Neighbour> kinds, Index skipped,
                std::span<Neighbour> places) const {
        std::vector<Neighbour> all;
        for (const auto [kind, score] : kinds) {
            for (const Index row : members_[kind] | std::views::take(places.size() + 1)) {
                if (row != skipped) all.push_back({.row = row, .score = score});
            }
        }
        std::ranges::partial_sort_copy(all, places, is_nearer);
    }

private:
    Copies copies_;
    std::vector<std::vector<Index>> members_;
    Rows rows_;
};

std::size_t places_for(std::size_t count, const Rows& rows) {
    return std::max<std::size_t>(std::min(count, rows->shape().rows), 1);
}

}  // namespace

Matrix unit_rows(Matrix rows) {
    parallel_for(rows.rows(), [&](std::size_t r) {
        const double length = std::sqrt(squared_norm(rows.row(r)));
        if (length == 0) return;
        for (float& value : rows.values_of(r)) value = static_cast<float>(value / length);
    });
    return rows;
}

Neighbours nearest_rows(const Rows& rows, const Matrix& queries, std::size_t count, float above,
                        Context& context) {
    count = places_for(count, rows);
    const DistinctRows distinct(rows);
    const Neighbours kinds = search_rows(distinct.rows(), in_form_of(rows->shape(), queries),
                                         {.count = count, .above = above}, context);
    Neighbours found = Neighbours::none(queries.rows(), count);
    parallel_for(queries.rows(), [&](std::size_t q) {
        distinct.expand(kinds.of(q), no_index, found.places_of(q));
    });
    return found;
}

Neighbours neighbour_graph(const Rows& rows, std::size_t count, float above, Context& context) {
    count = places_for(count, rows);
    const DistinctRows distinct(rows);
    const Neighbours kinds = search_rows(distinct.rows(), distinct.rows()->host(),
                                         {.count = count + 1, .above = above}, context);
    Neighbours graph = Neighbours::none(rows->shape().rows, count);
    parallel_for(graph.queries(), [&](Index row) {
        distinct.expand(kinds.of(distinct.kind_of(row)), row, graph.places_of(row));
    });
    return graph;
}

Neighbours earlier_neighbours(const Rows& rows, std::size_t count, float above, Context& context) {
    return search_rows(rows, rows->host(),
                       {.count = places_for(count, rows), .above = above, .horizon = 0}, context);
}

Work search_work(DeviceRows::Shape rows, double queries) {
    const auto entries = static_cast<double>(rows.nonzeros);
    if (rows.dense) {
        return {.core_seconds = entries * (3e-10 + 3e-11 * queries),
                .roles = {Role::dense_neighbours}};
    }
    // The CPU skips the entries whose column a query lacks, and a GPU does not.
    const double per_query = 2e-10 * static_cast<double>(rows.rows) + 3e-11 * entries;
    return {.core_seconds = 8e-9 * entries + per_query * queries,
            .gpu_cores = 20,
            .roles = {Role::sparse_neighbours}};
}

std::vector<Batch> shards_for(const Device& device, const Matrix& rows) {
    // A row needs room for its scores, and a sparse entry for its place in a library's index.
    constexpr std::size_t row_bytes = 256;
    const std::size_t entry_bytes = rows.dense() ? 4 : 16;
    const std::size_t room = device.free_memory() / 2;
    std::vector<Batch> shards;
    for (std::size_t row = 0, bytes = 0; row < rows.rows(); ++row) {
        const std::size_t more = row_bytes + entry_bytes * rows.row(row).size();
        if (shards.empty() || bytes + more > room) {
            shards.push_back({.first = row});
            bytes = 0;
        }
        bytes += more;
        shards.back().last = row + 1;
    }
    return shards;
}

}  // namespace lexatlas
