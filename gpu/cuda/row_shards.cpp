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

struct RowRun {
    const SparseMatrix* matrix;
    std::size_t first;
    std::size_t count;
};

template <class T>
Array<T> gathered(Runtime& gpu, Staging::Pieces pieces) {
    std::size_t bytes = 0;
    for (const std::span piece : pieces) bytes += piece.size();
    Array<T> array(gpu, bytes / sizeof(T));
    as_cuda(gpu).gather(array.data(), pieces);
    return array;
}

/// One after another.
DeviceMatrix gathered_rows(Runtime& gpu, std::span<const RowRun> runs) {
    std::vector<std::span<const std::byte>> columns;
    std::vector<std::span<const std::byte>> values;
    std::vector<std::size_t> rows_before{0};
    std::vector<std::size_t> entries_before{0};
    for (const auto& [matrix, first, count] : runs) {
        const std::size_t start = matrix->offsets[first];
        const std::size_t entries = matrix->offsets[first + count] - start;
        columns.push_back(std::as_bytes(std::span(matrix->columns).subspan(start, entries)));
        values.push_back(std::as_bytes(std::span(matrix->values).subspan(start, entries)));
        rows_before.push_back(rows_before.back() + count);
        entries_before.push_back(entries_before.back() + entries);
    }
    Buffer<std::uint64_t> offsets(rows_before.back() + 1);
    offsets.back() = entries_before.back();
    parallel_for(runs.size(), [&](std::size_t r) {
        const auto own = std::span(runs[r].matrix->offsets).subspan(runs[r].first, runs[r].count);
        for (std::size_t i = 0; i < own.size(); ++i)
            offsets[rows_before[r] + i] = entries_before[r] + own[i] - own.front();
    });
    return {Pattern{.width = runs.front().matrix->width,
                    .offsets = {gpu, offsets},
                    .columns = gathered<Index>(gpu, columns)},
            gathered<float>(gpu, values)};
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
    shards_ = std::min(divide_up(bytes, gpu.free_memory() / 3 + 1), task.weights.size());
    cut();
}

std::size_t RowShards::bytes_for(Runtime& gpu, const LinearTask& task, Index width) {
    const Rows& rows = task.features.sparse;
    return (is_resident(gpu, rows) ? 0 : matrix_bytes(rows->shape())) + bytes_beside(task, width);
}

void RowShards::cut() {
    constexpr std::size_t strips_each = 256;
    const std::size_t rows = task_.weights.size();
    strips_.resize(std::min(shards_ * strips_each, rows));
    const auto none = std::make_shared<SparseMatrix>();
    none->width = width_;
    none->offsets.assign(divide_up(rows, strips_.size()) + 1, 0);
    for (std::size_t s = 0; s < strips_.size(); ++s) {
        const std::size_t first = rows * s / strips_.size();
        strips_[s] = {
            .first = first, .count = rows * (s + 1) / strips_.size() - first, .alphas = none};
    }
}

DualRows RowShards::upload(std::span<const Strip> shard) const {
    std::vector<RowRun> alphas;
    std::vector<RowRun> rows;
    std::vector<RowRun> classes;
    std::vector<std::span<const std::byte>> weights;
    for (const auto& [first, count, kept, first_kept] : shard) {
        alphas.push_back({.matrix = kept.get(), .first = first_kept, .count = count});
        rows.push_back(
            {.matrix = &task_.features.sparse->host().sparse(), .first = first, .count = count});
        classes.push_back({.matrix = task_.classes, .first = first, .count = count});
        weights.push_back(std::as_bytes(task_.weights.subspan(first, count)));
    }
    Array<float> dense = scattered(gpu_, gathered_rows(gpu_, alphas), width_, 1);
    return {.matrix = std::make_shared<DeviceMatrix>(gathered_rows(gpu_, rows)),
            .classes = gathered_rows(gpu_, classes),
            .weights = gathered<float>(gpu_, weights),
            .alphas = std::move(dense)};
}

void RowShards::keep(const Array<float>& alphas, std::span<Strip> shard) const {
    const auto kept =
        std::make_shared<const SparseMatrix>(large_entries(gpu_, alphas, width_, width_, 0));
    for (std::size_t row = 0; Strip& strip : shard) {
        strip.alphas = kept;
        strip.first_alphas = std::exchange(row, row + strip.count);
    }
}

void RowShards::visit(bool changes, Random& random,
                      const std::function<void(const DualRows&)>& visitor) {
    if (whole_) visitor(*whole_);
    random.shuffle(strips_);
    for (std::size_t s = 0; s < shards_; ++s) {
        stop_if_asked();
        const std::size_t first = strips_.size() * s / shards_;
        const auto shard =
            std::span(strips_).subspan(first, strips_.size() * (s + 1) / shards_ - first);
        const DualRows rows = upload(shard);
        visitor(rows);
        if (changes) keep(rows.alphas, shard);
    }
}

}  // namespace lexatlas::cuda
