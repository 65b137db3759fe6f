#include "features/neighbours/graph.hpp"

#include "core/parallel.hpp"
#include "core/statistics.hpp"

namespace lexatlas {

SparseMatrix symmetric_graph(const Neighbours& neighbours) {
    const std::size_t size = neighbours.queries();
    SparseMatrix chosen{.width = size};
    for (Index row = 0; row < size; ++row) {
        for (const Neighbour& other : neighbours.of(row)) chosen.push(other.row, 1);
        chosen.end_row();
    }
    const SparseMatrix choosers = transpose(chosen);
    std::vector<std::vector<Index>> links(size);
    parallel_for(size, [&](Index row) {
        std::vector<Index>& own = links[row];
        own.reserve(chosen.row(row).size() + choosers.row(row).size());
        for (const SparseRow& side : {chosen.row(row), choosers.row(row)})
            own.insert(own.end(), side.columns.begin(), side.columns.end());
        std::ranges::sort(own);
        own.erase(std::ranges::unique(own).begin(), own.end());
        if (own.empty()) own = {row};
    });
    SparseMatrix graph{.width = size};
    for (const std::vector<Index>& own : links)
        graph.offsets.push_back(graph.offsets.back() + own.size());
    graph.columns.resize(graph.offsets.back());
    graph.values.resize(graph.offsets.back());
    parallel_for(size, [&](Index row) {
        for (auto at = graph.offsets[row]; const Index other : links[row]) {
            graph.columns[at] = other;
            graph.values[at++] =
                1 / std::sqrt(static_cast<float>(links[row].size() * links[other].size()));
        }
    });
    return graph;
}

DenseMatrix multiply(const SparseMatrix& graph, const DenseMatrix& rows) {
    DenseMatrix product{.width = rows.width, .values = Buffer<float>(rows.values.size())};
    parallel_for(rows.rows(), [&](std::size_t r) {
        const SparseRow links = graph.row(r);
        const std::span<float> sum = product.row(r);
        std::ranges::fill(sum, 0.0F);
        for (std::size_t i = 0; i < links.size(); ++i) {
            const std::span<const float> other = rows.row(links.columns[i]);
            const float weight = links.values[i];
            for (std::size_t c = 0; c < sum.size(); ++c) sum[c] += weight * other[c];
        }
    });
    return product;
}

DenseMatrix smooth_over(const SparseMatrix& graph, DenseMatrix rows, std::size_t steps) {
    for (std::size_t step = 0; step < steps; ++step) {
        rows = multiply(graph, rows);
        parallel_for(rows.rows(), [&](std::size_t r) { set_length_to_one(rows.row(r)); });
    }
    return rows;
}

double share_within(const SparseMatrix& graph, std::span<const Index> groups) {
    std::size_t within = 0;
    for (std::size_t row = 0; row < graph.rows(); ++row) {
        if (groups[row] == no_index) continue;
        within += std::ranges::count(graph.row(row).columns, groups[row],
                                     [&](Index other) { return groups[other]; });
    }
    return ratio(within, graph.nonzeros());
}

}  // namespace lexatlas
