#include "compute/cpu/neighbours.hpp"

#include <tbb/enumerable_thread_specific.h>

#include "compute/cpu/blas.hpp"
#include "compute/cpu/simd_neighbours.hpp"
#include "core/parallel.hpp"

namespace lexatlas::cpu {
namespace {

/// Offers a query the rows from `first_row` on. Its places are a heap with the farthest on top.
/// Rows come in order, so one that only equals that stays out.
void offer_rows(std::span<const float> scores, std::size_t first_row, float above,
                std::span<Neighbour> places) {
    for (std::size_t at = 0;; ++at) {
        at = simd::find_above(scores, at, std::max(above, places.front().score));
        if (at == scores.size()) return;
        std::ranges::pop_heap(places, is_nearer);
        places.back() = {.row = static_cast<Index>(first_row + at), .score = scores[at]};
        std::ranges::push_heap(places, is_nearer);
    }
}

/// A query meets only the rows that share a column with it.
class InvertedIndex final : public NeighbourIndex {
public:
    explicit InvertedIndex(const SparseMatrix& rows) : postings_(transpose(rows)) {}

    Neighbours nearest(const Matrix& queries, const Wanted& wanted) override {
        Neighbours found = Neighbours::none(queries.rows(), wanted.count);
        tbb::enumerable_thread_specific<std::vector<float>> scratch;
        parallel_for(queries.rows(), [&](std::size_t q) {
            std::vector<float>& scores = scratch.local();
            scores.assign(wanted.seen(q, postings_.width), 0);
            const SparseRow query = queries.row(q);
            for (std::size_t i = 0; i < query.size(); ++i)
                add_postings(query.values[i], postings_.row(query.columns[i]), scores);
            offer_rows(scores, 0, wanted.above, found.places_of(q));
            std::ranges::sort_heap(found.places_of(q), is_nearer);
        });
        return found;
    }

private:
    static void add_postings(float factor, SparseRow postings, std::span<float> scores) {
        for (std::size_t i = 0; i < postings.size() && postings.columns[i] < scores.size(); ++i)
            scores[postings.columns[i]] += factor * postings.values[i];
    }

    SparseMatrix postings_;
};

/// A thread takes a band of queries through all rows, in tiles that stay in its cache.
class TiledIndex final : public NeighbourIndex {
public:
    explicit TiledIndex(Rows rows) : rows_(std::move(rows)) {}

    Neighbours nearest(const Matrix& queries, const Wanted& wanted) override {
        constexpr std::size_t band_queries = 192;
        constexpr std::size_t tile_rows = 768;
        const DenseView<const float> rows = view_of(rows_->host());
        Neighbours found = Neighbours::none(queries.rows(), wanted.count);
        parallel_tasks(divide_up(queries.rows(), band_queries), [&](std::size_t band) {
            const std::size_t first = band * band_queries;
            const std::size_t count = std::min(band_queries, queries.rows() - first);
            const std::size_t end = wanted.seen(first + count - 1, rows.rows);
            Buffer<float> scores(count * tile_rows);
            for (std::size_t row = 0; row < end; row += tile_rows) {
                const std::size_t size = std::min(tile_rows, end - row);
                multiply(DenseProduct<float>{
                    .a = view_of(queries).some_rows(first, count),
                    .b = rows.some_rows(row, size).transposed(),
                    .c = {.data = scores.data(), .rows = count, .columns = size}});
                for (std::size_t q = 0; q < count; ++q) {
                    const std::size_t seen = std::max(wanted.seen(first + q, row + size), row);
                    offer_rows({&scores[q * size], seen - row}, row, wanted.above,
                               found.places_of(first + q));
                }
            }
            for (std::size_t q = first; q < first + count; ++q)
                std::ranges::sort_heap(found.places_of(q), is_nearer);
        });
        return found;
    }

private:
    static DenseView<const float> view_of(const Matrix& matrix) {
        return {.data = matrix.values().data(), .rows = matrix.rows(), .columns = matrix.width()};
    }

    Rows rows_;
};

class CpuNeighbours final : public NeighbourOps {
public:
    std::unique_ptr<NeighbourIndex> make_index(const Rows& rows) override {
        if (rows->shape().dense) return std::make_unique<TiledIndex>(rows);
        return std::make_unique<InvertedIndex>(rows->host().sparse());
    }

    Buffer<Sketch> sketch(const Rows& rows, std::span<const float> noise) override {
        const Matrix& matrix = rows->host();
        Buffer<Sketch> sketches(matrix.rows());
        parallel_for(matrix.rows(), [&](std::size_t r) {
            sketches[r] = simd::sketch_of(matrix.row(r), noise.data());
        });
        return sketches;
    }
};

}  // namespace

std::unique_ptr<NeighbourOps> make_neighbour_ops() {
    return std::make_unique<CpuNeighbours>();
}

}  // namespace lexatlas::cpu
