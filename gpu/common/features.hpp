#pragma once

#include "compute/ops/feature_ops.hpp"
#include "gpu/common/matrix.hpp"

namespace lexatlas::gpu {

/// Rows whose entries are keys: a column, above the bits of a value. Columns ascend within a row,
/// and may repeat. Dropped terms have the column `no_index`, and so come last.
struct SortedRows {
    Array<std::uint64_t> offsets;
    Array<std::uint64_t> keys;

    [[nodiscard]] std::size_t rows() const { return offsets.size() - 1; }
};

/// Counting is sorting: once a document's terms are in order, a run of equal ones is an entry.
class GpuTermCounter final : public TermCounter {
public:
    explicit GpuTermCounter(Runtime& gpu) : gpu_(gpu) {}

    void add(std::span<const TermBatch> batches, std::size_t terms) override {
        const SortedRows sorted = sort_rows(occurrences(batches, terms), {});
        shards_.push_back(counts_of({&sorted, 1}, sorted.rows(), terms));
        documents_ += sorted.rows();
        terms_ = terms;
    }

    std::vector<Index> document_frequencies() override {
        const Array<Index> frequencies = zeros<Index>(gpu_, terms_);
        for (const SharedMatrix& shard : shards_)
            count_documents(shard->pattern()->columns, frequencies);
        return frequencies.download<std::vector<Index>>();
    }

    Rows finish(std::span<const Index> columns, std::size_t width) override {
        const Array<Index> column_of(gpu_, columns);
        std::vector<SortedRows> parts;
        parts.reserve(shards_.size());
        for (SharedMatrix& shard : shards_) parts.push_back(sort_rows(std::move(shard), column_of));
        return counts_of(parts, documents_, width);
    }

private:
    /// A row of terms for each document, as they came and with no values.
    SharedMatrix occurrences(std::span<const TermBatch> batches, std::size_t terms) {
        Buffer<std::uint64_t> offsets{0};
        for (const TermBatch& batch : batches) {
            const std::uint64_t first = offsets.back();
            for (const Index end : batch.ends) offsets.push_back(first + end);
        }
        Pattern rows{.width = terms, .offsets = {gpu_, offsets}, .columns = {gpu_, offsets.back()}};
        std::size_t first = 0;
        for (const TermBatch& batch : batches) {
            rows.columns.upload(batch.terms, first);
            first += batch.terms.size();
        }
        return std::make_shared<DeviceMatrix>(std::move(rows), Array<float>());
    }

    /// The parts one above another, with the values of equal columns summed.
    SharedMatrix counts_of(std::span<const SortedRows> parts, std::size_t rows, std::size_t width) {
        return std::make_shared<DeviceMatrix>(
            collect_rows(gpu_, rows, width, [&](const auto&... result) {
                std::size_t first_row = 0;
                for (const SortedRows& part : parts) {
                    sum_runs(part, first_row, result...);
                    first_row += part.rows();
                }
            }));
    }

    // The back end's launches.

    /// Frees `terms` as soon as its keys are made. With no values all are 1, and with no
    /// `column_of` each term is its own column.
    SortedRows sort_rows(SharedMatrix terms, const Array<Index>& column_of);
    /// Writes the rows from `first_row` on, for `collect_rows`.
    void sum_runs(const SortedRows& part, std::size_t first_row,
                  const Array<std::uint64_t>& offsets, const Array<Index>& columns,
                  const Array<float>& values);
    void count_documents(const Array<Index>& terms, const Array<Index>& frequencies);

    Runtime& gpu_;
    std::vector<SharedMatrix> shards_;  ///< The counts that each call added.
    std::size_t documents_ = 0;
    std::size_t terms_ = 0;
};

/// The back end's launch: the values that `FeatureOps::weigh` gives.
Array<float> weights_of(Runtime& gpu, const DeviceMatrix& counts, const Weighting& weighting);

}  // namespace lexatlas::gpu
