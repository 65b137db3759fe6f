#include "gpu/opencl/features.hpp"

#include <algorithm>

#include "gpu/opencl/gpu.hpp"

namespace lexatlas::opencl {
namespace {

/// Rows of keys, as kernels/features.cl has them, each in order.
struct SortedRows {
    Array<std::uint64_t> offsets;
    Array<std::uint64_t> keys;
};

/// `terms` is freed as soon as its keys are made.
SortedRows sort_rows(Gpu& gpu, std::unique_ptr<DeviceMatrix> terms, const Array<Index>& column_of) {
    const Buffer<std::uint64_t> offsets = terms->pattern()->offsets.download();
    const std::size_t count = offsets.back();
    std::size_t longest = 0;
    for (std::size_t row = 0; row + 1 < offsets.size(); ++row)
        longest = std::max(longest, offsets[row + 1] - offsets[row]);

    SortedRows sorted{.offsets = {gpu, offsets}, .keys = {gpu, count}};
    const Array<Index> owners(gpu, count);
    gpu.run("features/make_keys", item_per(count), *terms, terms->rows(), count, column_of,
            sorted.keys, owners);
    terms.reset();
    Array<std::uint64_t> merged(gpu, count);
    for (std::size_t run = 1; run < longest; run *= 2) {
        gpu.run("features/merge_runs", item_per(count), sorted.offsets, owners, count, run,
                sorted.keys, merged);
        std::swap(sorted.keys, merged);
    }
    return sorted;
}

/// The parts one above another, with the values of equal columns summed.
DeviceMatrix sum_runs(Gpu& gpu, std::span<const SortedRows> parts, std::size_t rows,
                      std::size_t width) {
    return collect_rows(gpu, rows, width,
                        [&](const auto& offsets, const auto& columns, const auto& values) {
                            std::size_t first = 0;
                            for (const SortedRows& part : parts) {
                                const std::size_t count = part.offsets.size() - 1;
                                gpu.run("features/sum_runs", item_per(count), part.offsets,
                                        part.keys, count, first, offsets, columns, values);
                                first += count;
                            }
                        });
}

/// A row of terms for each document, as they came and with no values.
std::unique_ptr<DeviceMatrix> occurrences(Gpu& gpu, std::span<const TermBatch> batches,
                                          std::size_t terms) {
    Buffer<std::uint64_t> offsets{0};
    for (const TermBatch& batch : batches) {
        const std::uint64_t first = offsets.back();
        for (const Index end : batch.ends) offsets.push_back(first + end);
    }
    Pattern pattern{.width = terms, .offsets = {gpu, offsets}, .columns = {gpu, offsets.back()}};
    for (std::size_t first = 0; const TermBatch& batch : batches) {
        pattern.columns.upload(batch.terms, first);
        first += batch.terms.size();
    }
    return std::make_unique<DeviceMatrix>(std::move(pattern), Array<float>());
}

class OpenclTermCounter final : public TermCounter {
public:
    explicit OpenclTermCounter(Gpu& gpu) : gpu_(gpu) {}

    void add(std::span<const TermBatch> batches, std::size_t terms) override {
        const SortedRows sorted = sort_rows(gpu_, occurrences(gpu_, batches, terms), {});
        const std::size_t rows = sorted.offsets.size() - 1;
        shards_.push_back(
            std::make_unique<DeviceMatrix>(sum_runs(gpu_, {&sorted, 1}, rows, terms)));
        documents_ += rows;
        terms_ = terms;
    }

    std::vector<Index> document_frequencies() override {
        const Array<Index> frequencies = zeros<Index>(gpu_, terms_);
        for (const auto& shard : shards_) {
            const std::size_t count = shard->shape().nonzeros;
            gpu_.run("features/count_documents", item_per(count), *shard, count, frequencies);
        }
        return frequencies.download<std::vector<Index>>();
    }

    Rows finish(std::span<const Index> columns, std::size_t width) override {
        const Array<Index> column_of(gpu_, columns);
        std::vector<SortedRows> parts;
        parts.reserve(shards_.size());
        for (auto& shard : shards_) parts.push_back(sort_rows(gpu_, std::move(shard), column_of));
        return std::make_shared<DeviceMatrix>(sum_runs(gpu_, parts, documents_, width));
    }

private:
    Gpu& gpu_;
    std::vector<std::unique_ptr<DeviceMatrix>> shards_;  ///< The counts that each call added.
    std::size_t documents_ = 0;
    std::size_t terms_ = 0;
};

class OpenclFeatureOps final : public FeatureOps {
public:
    explicit OpenclFeatureOps(Gpu& gpu) : gpu_(gpu) {}

    std::unique_ptr<TermCounter> make_counter() override {
        return std::make_unique<OpenclTermCounter>(gpu_);
    }

    Rows hold(const Rows& rows) override { return resident(gpu_, rows); }

    Rows weigh(const Rows& rows, const Weighting& weighting) override {
        const SharedMatrix counts = resident(gpu_, rows);
        Array<float> weights(gpu_, counts->shape().nonzeros);
        gpu_.run("features/weigh_rows", item_per(counts->rows()), *counts, counts->rows(),
                 static_cast<Index>(weighting.sublinear), Array<float>(gpu_, weighting.idf),
                 static_cast<Index>(weighting.norm), weights);
        return std::make_shared<DeviceMatrix>(counts->pattern(), std::move(weights));
    }

private:
    Gpu& gpu_;
};

}  // namespace

std::unique_ptr<FeatureOps> make_feature_ops(Gpu& gpu) {
    return std::make_unique<OpenclFeatureOps>(gpu);
}

}  // namespace lexatlas::opencl
