// Counting is sorting: each occurrence becomes the key (document, term), and a run of equal keys
// is an entry of the matrix. Every kernel here is bound by memory bandwidth.
#include "gpu/cuda/features.hpp"

#include <bit>

#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/primitives.hpp"

namespace lexatlas::cuda {
namespace {

__device__ std::uint64_t key_of(std::uint64_t document, Index term) {
    return document << 32 | term;
}

/// One thread per occurrence.
__global__ void make_keys(const Index* terms, std::size_t count, const Index* ends,
                          std::size_t documents, std::uint64_t* keys) {
    const std::size_t i = thread_number();
    if (i < count) keys[i] = key_of(count_below<Index>(ends, documents, i + 1), terms[i]);
}

/// One thread per entry.
__global__ void count_documents(const std::uint64_t* keys, std::size_t count, Index* frequencies) {
    const std::size_t i = thread_number();
    if (i < count) atomicAdd(&frequencies[static_cast<Index>(keys[i])], 1);
}

/// One thread per entry. Dropped terms go to a row past the last.
__global__ void move_to_columns(std::uint64_t* keys, std::size_t count, const Index* columns,
                                std::size_t documents) {
    const std::size_t i = thread_number();
    if (i >= count) return;
    const Index column = columns[static_cast<Index>(keys[i])];
    keys[i] = key_of(column == no_index ? documents : keys[i] >> 32, column);
}

/// One thread per row boundary.
__global__ void find_row_ends(const std::uint64_t* keys, std::size_t count, std::size_t documents,
                              std::uint64_t first, std::uint64_t* ends) {
    const std::size_t d = thread_number();
    if (d < documents) ends[d] = first + count_below(keys, count, key_of(d + 1, 0));
}

/// One thread per entry.
__global__ void unpack(const std::uint64_t* keys, const Index* counts, std::size_t count,
                       Index* columns, float* values) {
    const std::size_t i = thread_number();
    if (i >= count) return;
    columns[i] = static_cast<Index>(keys[i]);
    values[i] = static_cast<float>(counts[i]);
}

/// One warp per document. Its length is summed in the order of its terms, as on the CPU.
__global__ void weigh_rows(MatrixView counts, bool sublinear, const float* idf, Norm norm,
                           float* weights) {
    const std::size_t row = warp_number();
    if (row >= counts.rows) return;
    const std::uint64_t first = counts.offsets[row];
    const std::uint64_t last = counts.offsets[row + 1];
    double length = 0;
    for (std::uint64_t start = first; start < last; start += warp_size) {
        const std::uint64_t at = start + lane_number();
        float weight = 0;
        if (at < last) {
            weight = term_frequency(counts.values[at], sublinear);
            if (idf) weight *= idf[counts.columns[at]];
            weights[at] = weight;
        }
        const double part = norm == Norm::l2 ? double{weight} * weight : fabsf(weight);
        for (int lane = 0; lane < warp_size; ++lane) length += __shfl_sync(all_lanes, part, lane);
    }
    if (norm == Norm::none || length == 0) return;
    const double scale = 1 / (norm == Norm::l2 ? sqrt(length) : length);
    for (std::uint64_t at = first + lane_number(); at < last; at += warp_size) {
        weights[at] = static_cast<float>(weights[at] * scale);
    }
}

/// The counts of the documents that one call added.
struct Shard {
    std::size_t documents = 0;
    Array<std::uint64_t> keys;
    Array<Index> counts;

    [[nodiscard]] unsigned key_bits() const { return 32 + std::bit_width(documents); }
};

class CudaTermCounter final : public TermCounter {
public:
    explicit CudaTermCounter(Gpu& gpu) : gpu_(gpu) {}

    void add(std::span<const TermBatch> batches, std::size_t terms) override {
        std::vector<Index> host_ends;
        std::size_t count = 0;
        for (const TermBatch& batch : batches) {
            for (const Index end : batch.ends) host_ends.push_back(count + end);
            count += batch.terms.size();
        }
        const Array<Index> ends(gpu_, host_ends);
        const Array<Index> occurrences(gpu_, count);
        count = 0;
        for (const TermBatch& batch : batches) {
            occurrences.upload(batch.terms, count);
            count += batch.terms.size();
        }

        Shard shard{.documents = ends.size(), .keys = {gpu_, count}, .counts = {}};
        launch(make_keys, thread_per(count), occurrences.data(), count, ends.data(), ends.size(),
               shard.keys.data());
        sort_by_key(gpu_, shard.keys, shard.counts, shard.key_bits());
        shard.counts = collapse_runs(gpu_, shard.keys);
        documents_ += shard.documents;
        terms_ = terms;
        shards_.push_back(std::move(shard));
    }

    std::vector<Index> document_frequencies() override {
        const Array<Index> frequencies = zeros<Index>(gpu_, terms_);
        for (const Shard& shard : shards_) {
            launch(count_documents, thread_per(shard.keys.size()), shard.keys.data(),
                   shard.keys.size(), frequencies.data());
        }
        return frequencies.download<std::vector<Index>>();
    }

    Rows finish(std::span<const Index> columns, std::size_t width) override {
        const Array<Index> column_of_term(gpu_, columns);
        Array<std::uint64_t> offsets = zeros<std::uint64_t>(gpu_, documents_ + 1);
        std::vector<std::uint64_t> starts{0};
        std::size_t row = 0;
        for (Shard& shard : shards_) {
            const std::size_t count = shard.keys.size();
            launch(move_to_columns, thread_per(count), shard.keys.data(), count,
                   column_of_term.data(), shard.documents);
            sort_by_key(gpu_, shard.keys, shard.counts, shard.key_bits());
            launch(find_row_ends, thread_per(shard.documents), shard.keys.data(), count,
                   shard.documents, starts.back(), offsets.data() + row + 1);
            row += shard.documents;
            starts.push_back(offsets.at(row));
        }

        Pattern pattern{
            .width = width, .offsets = std::move(offsets), .columns = {gpu_, starts.back()}};
        Array<float> values(gpu_, starts.back());
        for (std::size_t i = 0; i < shards_.size(); ++i) {
            const std::size_t kept = starts[i + 1] - starts[i];
            launch(unpack, thread_per(kept), shards_[i].keys.data(), shards_[i].counts.data(), kept,
                   pattern.columns.data() + starts[i], values.data() + starts[i]);
        }
        shards_.clear();
        return std::make_shared<DeviceMatrix>(std::move(pattern), std::move(values));
    }

private:
    Gpu& gpu_;
    std::vector<Shard> shards_;
    std::size_t documents_ = 0;
    std::size_t terms_ = 0;
};

}  // namespace

std::unique_ptr<TermCounter> make_counter(Gpu& gpu) {
    return std::make_unique<CudaTermCounter>(gpu);
}

Rows weigh(Gpu& gpu, const Rows& counts, const Weighting& weighting) {
    const SharedMatrix matrix = resident(gpu, counts);
    const Array<float> idf(gpu, weighting.idf);
    Array<float> weights(gpu, matrix->shape().nonzeros);
    launch(weigh_rows, warp_per(matrix->shape().rows), matrix->view(), weighting.sublinear,
           idf.data(), weighting.norm, weights.data());
    return std::make_shared<DeviceMatrix>(matrix->pattern(), std::move(weights));
}

}  // namespace lexatlas::cuda
