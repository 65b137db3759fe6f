// Every kernel here is bound by memory bandwidth.
#include "gpu/common/features.hpp"

#include <bit>

#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/sort.hpp"

namespace lexatlas::gpu {

using namespace cuda;

namespace {

/// One warp per row. Until all are sorted, a key has the row above the column.
__global__ void make_keys(MatrixView terms, const Index* column_of, std::uint64_t* offsets,
                          std::uint64_t* keys, Index* values) {
    const std::size_t row = warp_number();
    if (row >= terms.rows) return;
    const std::uint64_t last = terms.offsets[row + 1];
    for (auto at = terms.offsets[row] + lane_number(); at < last; at += warp_size) {
        keys[at] = row << 32 | (column_of ? column_of[terms.columns[at]] : terms.columns[at]);
        values[at] = bits_of(terms.values ? terms.values[at] : 1);
    }
    if (lane_number() == 0) offsets[row + 1] = last;
}

/// One thread per entry.
__global__ void trade_rows_for_values(std::uint64_t* keys, const Index* values, std::size_t count) {
    if (const std::size_t at = thread_number(); at < count) keys[at] = keys[at] << 32 | values[at];
}

/// One warp per row. The lane at the start of a run sums it.
__global__ void sum_row_runs(const std::uint64_t* key_offsets, const std::uint64_t* keys,
                             std::size_t rows, std::uint64_t* offsets, Index* columns,
                             float* values) {
    const std::size_t row = warp_number();
    if (row >= rows) return;
    const std::uint64_t first = key_offsets[row];
    const std::uint64_t last = key_offsets[row + 1];
    std::uint64_t count = columns ? offsets[row] : 0;
    for (std::uint64_t start = first; start < last; start += warp_size) {
        std::uint64_t at = start + lane_number();
        const Index column = at < last ? keys[at] >> 32 : no_index;
        const bool leads = column != no_index && (at == first || keys[at - 1] >> 32 != column);
        const std::uint64_t place = warp_pack(leads, count);
        if (!leads || !columns) continue;
        double sum = 0;
        for (; at < last && keys[at] >> 32 == column; ++at) sum += float_of(keys[at]);
        columns[place] = column;
        values[place] = static_cast<float>(sum);
    }
    if (!columns && lane_number() == 0) offsets[row + 1] = count;
}

/// One thread per entry.
__global__ void count_terms(const Index* terms, std::size_t count, Index* frequencies) {
    if (const std::size_t at = thread_number(); at < count) atomicAdd(&frequencies[terms[at]], 1);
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

}  // namespace

SortedRows GpuTermCounter::sort_rows(SharedMatrix terms, const Array<Index>& column_of) {
    const std::size_t count = terms->pattern()->columns.size();
    SortedRows sorted{.offsets = zeros<std::uint64_t>(gpu_, terms->rows() + 1),
                      .keys = {gpu_, count}};
    Array<Index> values(gpu_, count);
    launch(gpu_, make_keys, warp_per(sorted.rows()), *terms, column_of, sorted.offsets, sorted.keys,
           values);
    terms.reset();
    sort_by_key(gpu_, sorted.keys, values, 32 + std::bit_width(sorted.rows()));
    launch(gpu_, trade_rows_for_values, thread_per(count), sorted.keys, values, count);
    return sorted;
}

void GpuTermCounter::sum_runs(const SortedRows& part, std::size_t first_row,
                              const Array<std::uint64_t>& offsets, const Array<Index>& columns,
                              const Array<float>& values) {
    launch(gpu_, sum_row_runs, warp_per(part.rows()), part.offsets, part.keys, part.rows(),
           offsets.data() + first_row, columns, values);
}

void GpuTermCounter::count_documents(const Array<Index>& terms, const Array<Index>& frequencies) {
    launch(gpu_, count_terms, thread_per(terms.size()), terms, terms.size(), frequencies);
}

Array<float> weights_of(Runtime& gpu, const DeviceMatrix& counts, const Weighting& weighting) {
    Array<float> weights(gpu, counts.values().size());
    launch(gpu, weigh_rows, warp_per(counts.rows()), counts, weighting.sublinear,
           Array<float>(gpu, weighting.idf), weighting.norm, weights);
    return weights;
}

}  // namespace lexatlas::gpu
