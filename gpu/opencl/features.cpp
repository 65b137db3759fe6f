#include "gpu/common/features.hpp"

#include "gpu/opencl/gpu.hpp"

namespace lexatlas::gpu {

using namespace opencl;

SortedRows GpuTermCounter::sort_rows(SharedMatrix terms, const Array<Index>& column_of) {
    const Buffer<std::uint64_t> offsets = terms->pattern()->offsets.download();
    const std::size_t count = offsets.back();
    std::size_t longest = 0;
    for (std::size_t row = 0; row < terms->rows(); ++row)
        longest = std::max(longest, offsets[row + 1] - offsets[row]);

    SortedRows sorted{.offsets = {gpu_, offsets}, .keys = {gpu_, count}};
    const Array<Index> owners(gpu_, count);
    run(gpu_, "features/make_keys", item_per(count), *terms, terms->rows(), count, column_of,
        sorted.keys, owners);
    terms.reset();
    Array<std::uint64_t> merged(gpu_, count);
    for (std::size_t length = 1; length < longest; length *= 2) {
        run(gpu_, "features/merge_runs", item_per(count), sorted.offsets, owners, count, length,
            sorted.keys, merged);
        std::swap(sorted.keys, merged);
    }
    return sorted;
}

void GpuTermCounter::sum_runs(const SortedRows& part, std::size_t first_row,
                              const Array<std::uint64_t>& offsets, const Array<Index>& columns,
                              const Array<float>& values) {
    run(gpu_, "features/sum_runs", item_per(part.rows()), part.offsets, part.keys, part.rows(),
        first_row, offsets, columns, values);
}

void GpuTermCounter::count_documents(const Array<Index>& terms, const Array<Index>& frequencies) {
    run(gpu_, "features/count_documents", item_per(terms.size()), terms, terms.size(), frequencies);
}

Array<float> weights_of(Runtime& gpu, const DeviceMatrix& counts, const Weighting& weighting) {
    Array<float> weights(gpu, counts.values().size());
    run(gpu, "features/weigh_rows", item_per(counts.rows()), counts, counts.rows(),
        static_cast<Index>(weighting.sublinear), Array<float>(gpu, weighting.idf),
        static_cast<Index>(weighting.norm), weights);
    return weights;
}

}  // namespace lexatlas::gpu
