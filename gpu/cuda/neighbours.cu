// The rows are multiplied by a dense block of queries, with cuSPARSE or cuBLASLt as their form is.
// Each query's best rows then come out of a tournament: one pass finds the winner of each heat of
// rows, and after that only the heat that has lost its winner is run again.

#include "gpu/cuda/neighbours.hpp"

#include <bit>

#include "gpu/cuda/launch.cuh"

namespace lexatlas::cuda {
namespace {

constexpr unsigned heat_rows = 128;

/// A score and a row, larger for the nearer. 0: none.
using Standing = std::uint64_t;

/// Rows x queries.
struct ScoreBlock {
    DenseView<float> scores;
    Wanted wanted;

    [[nodiscard]] __host__ __device__ std::size_t heats() const {
        return (scores.rows + heat_rows - 1) / heat_rows;
    }
    /// The best below `limit`, of every `step`-th row of a heat from its `first` on.
    [[nodiscard]] __device__ Standing best(std::size_t query, std::size_t heat, unsigned first,
                                           unsigned step, Standing limit) const {
        const std::size_t end = min(wanted.seen(query, scores.rows), (heat + 1) * heat_rows);
        Standing winner = 0;
#pragma unroll 4
        for (std::size_t row = heat * heat_rows + first; row < end; row += step) {
            const float score = *scores.at(row, query) + 0.0F;  // -0 ties with 0.
            const Standing standing = Standing{ordered(score)} << 32 | ~static_cast<Index>(row);
            if (score > wanted.above && standing < limit) winner = max(winner, standing);
        }
        return winner;
    }
};

__device__ Standing warp_best(Standing standing) {
    for (int step = warp_size / 2; step > 0; step /= 2)
        standing = max(standing, __shfl_xor_sync(all_lanes, standing, step));
    return standing;
}

/// One thread per heat and query. Bound by memory: it reads each score once.
__global__ void run_heats(ScoreBlock block, Standing* winners) {
    const std::size_t query = thread_number() % block.scores.columns;
    const std::size_t heat = thread_number() / block.scores.columns;
    if (heat < block.heats())
        winners[query * block.heats() + heat] = block.best(query, heat, 0, 1, UINT64_MAX);
}

/// One warp per query, whose lanes each keep the best of their own heats. Bound by latency.
__global__ void run_finals(ScoreBlock block, Standing* all_winners, Neighbour* places) {
    const std::size_t query = warp_number();
    if (query >= block.scores.columns) return;
    Standing* winners = all_winners + query * block.heats();
    const auto best_of_lane = [&](unsigned lane) {
        Standing best = 0;
        for (std::size_t heat = lane + lane_number() * warp_size; heat < block.heats();
             heat += std::size_t{warp_size} * warp_size)
            best = max(best, winners[heat]);
        return warp_best(best);
    };
    Standing own = 0;
    for (std::size_t heat = lane_number(); heat < block.heats(); heat += warp_size)
        own = max(own, winners[heat]);

    for (std::size_t place = 0; place < block.wanted.count; ++place) {
        const Standing best = warp_best(own);
        if (best == 0) return;
        const Index row = ~static_cast<Index>(best);
        const Index heat = row / heat_rows;
        const Standing next = warp_best(block.best(query, heat, lane_number(), warp_size, best));
        if (lane_number() == 0) {
            places[query * block.wanted.count + place] = {.row = row,
                                                          .score = *block.scores.at(row, query)};
            winners[heat] = next;
        }
        __syncwarp();
        const Standing renewed = best_of_lane(heat % warp_size);
        if (lane_number() == heat % warp_size) own = renewed;
        __syncwarp();
    }
}

/// One warp per query, which becomes a column of the block: its entries times `factor`.
__global__ void spread_queries(MatrixView queries, std::size_t first, float factor,
                               DenseView<float> block) {
    if (warp_number() >= block.columns) return;
    const std::uint64_t* offsets = queries.offsets + first + warp_number();
    for (std::uint64_t at = offsets[0] + lane_number(); at < offsets[1]; at += warp_size)
        *block.at(queries.column(offsets[0], at), warp_number()) = factor * queries.values[at];
}

/// One warp per row of the block, which gets a warp's worth of planes.
__global__ void spread_noise(const float* noise, DenseView<float> block) {
    if (warp_number() < block.rows)
        *block.at(warp_number(), lane_number()) = noise[noise_start(warp_number()) + lane_number()];
}

/// One warp per row, whose signs become one word of its sketch.
__global__ void pack_signs(DenseView<float> products, std::uint32_t* words) {
    if (warp_number() >= products.rows) return;
    const unsigned signs = __ballot_sync(all_lanes, *products.at(warp_number(), lane_number()) > 0);
    if (lane_number() == 0) words[warp_number() * (sketch_bits / warp_size)] = signs;
}

/// The first `count` rows of a matrix, as the left factor of products with dense blocks.
class LeftFactor {
public:
    LeftFactor(Libraries& libraries, const DeviceMatrix& matrix, std::size_t count)
        : libraries_(libraries),
          dense_{.data = matrix.values().data(), .rows = count, .columns = matrix.width()} {
        if (matrix.dense()) return;
        const MatrixView view = matrix.view();
        sparse_ = libraries.sparse().prepare({.rows = count,
                                              .width = matrix.width(),
                                              .offsets = view.offsets,
                                              .columns = view.columns,
                                              .values = view.values});
    }

    void multiply(DenseView<float> block, DenseView<float> result) const {
        if (sparse_) {
            sparse_->multiply(block, result, 0);
        } else {
            libraries_.blas().multiply({.a = dense_, .b = block, .c = result}, Precision::full);
        }
    }

private:
    Libraries& libraries_;
    DenseView<const float> dense_;
    std::unique_ptr<SparseFactor> sparse_;
};

class BlockIndex final : public NeighbourIndex {
public:
    BlockIndex(Gpu& gpu, Libraries& libraries, const Rows& rows)
        : gpu_(gpu), libraries_(libraries), rows_(resident(gpu, rows)) {}

    Neighbours nearest(const Matrix& host_queries, const Wanted& wanted) override {
        const std::size_t count = host_queries.rows();
        const std::size_t rows = count == 0 ? 0 : wanted.seen(count - 1, rows_->rows());
        Neighbours found = Neighbours::none(count, wanted.count);
        if (rows == 0) return found;
        const LeftFactor factor(libraries_, *rows_, rows);
        const DeviceMatrix queries(gpu_, host_rows(host_queries));

        const std::size_t width = std::min(count, block_width(rows, wanted.count));
        const Array<float> block_memory = zeros<float>(gpu_, rows_->width() * width);
        const Array<float> scores(gpu_, rows * width);
        const Array<Standing> winners(gpu_, divide_up(rows, heat_rows) * width);
        const Array<Neighbour> places(gpu_, width * wanted.count);
        for (std::size_t first = 0; first < count; first += width) {
            const std::size_t size = std::min(width, count - first);
            const DenseView<float> block{
                .data = block_memory.data(), .rows = rows_->width(), .columns = size};
            ScoreBlock scored{.scores = {.data = scores.data(), .rows = rows, .columns = size},
                              .wanted = wanted};
            scored.wanted.horizon += static_cast<std::int64_t>(first);

            launch(spread_queries, warp_per(size), queries.view(), first, 1.0F, block);
            factor.multiply(block, scored.scores);
            launch(spread_queries, warp_per(size), queries.view(), first, 0.0F, block);

            const auto results = std::span(found.places).subspan(first * wanted.count);
            places.upload(results.first(size * wanted.count));
            launch(run_heats, thread_per(scored.heats() * size), scored, winners.data());
            launch(run_finals, warp_per(size), scored, winners.data(), places.data());
            std::ranges::copy(places.download(0, size * wanted.count), results.begin());
        }
        return found;
    }

private:
    /// The queries of a block, which leaves the libraries room to work in.
    [[nodiscard]] std::size_t block_width(std::size_t rows, std::size_t count) const {
        const std::size_t room = std::min(gpu_.free_memory() / 3, std::size_t{2} << 30);
        const std::size_t per_query =
            sizeof(float) * (rows + rows_->width()) + sizeof(Neighbour) * count;
        return std::bit_floor(std::max<std::size_t>(room / per_query, 1));
    }

    Gpu& gpu_;
    Libraries& libraries_;
    SharedMatrix rows_;
};

class CudaNeighbours final : public NeighbourOps {
public:
    CudaNeighbours(Gpu& gpu, Libraries& libraries) : gpu_(gpu), libraries_(libraries) {}

    std::unique_ptr<NeighbourIndex> make_index(const Rows& rows) override {
        return std::make_unique<BlockIndex>(gpu_, libraries_, rows);
    }

    Buffer<Sketch> sketch(const Rows& rows, std::span<const float> host_noise) override {
        const SharedMatrix matrix = resident(gpu_, rows);
        const LeftFactor factor(libraries_, *matrix, matrix->rows());
        const Array<float> noise(gpu_, host_noise);
        const Array<float> planes(gpu_, matrix->width() * warp_size);
        const Array<float> products(gpu_, matrix->rows() * warp_size);
        const Array<Sketch> sketches(gpu_, matrix->rows());
        const DenseView<float> block{
            .data = planes.data(), .rows = matrix->width(), .columns = warp_size};
        const DenseView<float> result{
            .data = products.data(), .rows = matrix->rows(), .columns = warp_size};
        for (std::size_t word = 0; word < sketch_bits / warp_size; ++word) {
            launch(spread_noise, warp_per(block.rows), noise.data() + word * warp_size, block);
            factor.multiply(block, result);
            launch(pack_signs, warp_per(result.rows), result,
                   reinterpret_cast<std::uint32_t*>(sketches.data()) + word);
        }
        return sketches.download();
    }

private:
    Gpu& gpu_;
    Libraries& libraries_;
};

}  // namespace

std::unique_ptr<NeighbourOps> make_neighbour_ops(Gpu& gpu, Libraries& libraries) {
    return std::make_unique<CudaNeighbours>(gpu, libraries);
}

}  // namespace lexatlas::cuda
