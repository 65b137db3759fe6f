#include "gpu/cuda/row_shards.hpp"

#include "core/parallel.hpp"
#include "gpu/common/layouts.hpp"

namespace lexatlas::cuda {
namespace {

std::size_t matrix_bytes(const DeviceRows::Shape& shape) {
    return 8 * (shape.nonzeros + shape.rows + 1);
}

std::size_t bytes_beside(const LinearTask& task, Index width) {
    return task.weights.size() * (sizeof(float) * width + 12) + 8 * (task.classes->nonzeros() + 1);
}

}  // namespace

RowShards::RowShards(Runtime& gpu, const LinearTask& task, Index width)
    : gpu_(gpu), task_(task), width_(width) {
    if (bytes_for(gpu, task, width) <= gpu.free_memory()) {
        whole_.emplace(DualRows{.matrix = resident(gpu, task.features.sparse),
                                .classes = {gpu, *task.classes},
                                .weights = {gpu, task.weights},
                                .alphas = zeros<float>(gpu, task.weights.size() * width)});
        return;
    }
    // Shards have equally many rows, and some have more entries than others. The alphas come
    // first, in a sparse form that may be twice their size.
    const std::size_t bytes =
        matrix_bytes(task.features.sparse->shape()) + bytes_beside(task, width);
    cut(std::min(divide_up(bytes, gpu.free_memory() / 3 + 1), task.weights.size()));
}

std::size_t RowShards::bytes_for(Runtime& gpu, const LinearTask& task, Index width) {
    const Rows& rows = task.features.sparse;
    return (is_resident(gpu, rows) ? 0 : matrix_bytes(rows->shape())) + bytes_beside(task, width);
}

void RowShards::cut(std::size_t count) {
    constexpr std::size_t strips_each = 256;
    const SparseMatrix& matrix = task_.features.sparse->host().sparse();
    const std::size_t strips = std::min(count * strips_each, matrix.rows());
    shards_.resize(count);
    parallel_for(count, [&](std::size_t s) {
        Shard& shard = shards_[s];
        std::vector<Index> rows;
        for (std::size_t strip = s; strip < strips; strip += count) {
            const auto [first, last] = shard.strips.emplace_back(
                matrix.rows() * strip / strips, matrix.rows() * (strip + 1) / strips);
            for (Index row = first; row < last; ++row) {
                rows.push_back(row);
                shard.offsets.push_back(shard.offsets.back() + matrix.row(row).size());
                shard.weights.push_back(task_.weights[row]);
            }
        }
        shard.classes = select_rows(*task_.classes, rows);
    });
}

DualRows RowShards::upload(const Shard& shard) const {
    const SparseMatrix& matrix = task_.features.sparse->host().sparse();
    Array<float> alphas = shard.alphas.rows() == 0
                              ? zeros<float>(gpu_, shard.weights.size() * width_)
                              : scattered(gpu_, {gpu_, shard.alphas}, width_, 1);
    const auto gathered = [&]<class T>(const Buffer<T>& entries) {
        std::vector<std::span<const std::byte>> pieces;
        pieces.reserve(shard.strips.size());
        for (const auto& [first, last] : shard.strips) {
            pieces.push_back(std::as_bytes(std::span(entries.data() + matrix.offsets[first],
                                                     entries.data() + matrix.offsets[last])));
        }
        Array<T> array(gpu_, shard.offsets.back());
        as_cuda(gpu_).gather(array.data(), pieces);
        return array;
    };
    Pattern pattern{.width = matrix.width,
                    .offsets = {gpu_, shard.offsets},
                    .columns = gathered(matrix.columns)};
    return {.matrix = std::make_shared<DeviceMatrix>(std::move(pattern), gathered(matrix.values)),
            .classes = {gpu_, shard.classes},
            .weights = {gpu_, shard.weights},
            .alphas = std::move(alphas)};
}

void RowShards::visit(bool changes, Random& random,
                      const std::function<void(const DualRows&)>& visitor) {
    if (whole_) visitor(*whole_);
    random.shuffle(shards_);
    for (Shard& shard : shards_) {
        stop_if_asked();
        const DualRows rows = upload(shard);
        visitor(rows);
        if (changes) shard.alphas = large_entries(gpu_, rows.alphas, width_, width_, 0);
    }
}

}  // namespace lexatlas::cuda
