#include "gpu/cuda/primitives.hpp"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>

namespace lexatlas::cuda {
namespace {

/// CUB is called twice: to learn how much scratch space it needs, and to work.
template <class Algorithm>
void with_scratch(Gpu& gpu, const Algorithm& algorithm) {
    std::size_t bytes = 0;
    check(algorithm(nullptr, bytes));
    const Array<char> scratch(gpu, bytes);
    check(algorithm(scratch.data(), bytes));
}

template <class T>
Array<T> first_of(Gpu& gpu, const Array<T>& array, std::size_t count) {
    Array<T> copy(gpu, count);
    check(cudaMemcpyAsync(copy.data(), array.data(), count * sizeof(T), cudaMemcpyDeviceToDevice));
    return copy;
}

}  // namespace

void sort_by_key(Gpu& gpu, Array<std::uint64_t>& keys, Array<Index>& values, unsigned bits) {
    if (keys.size() == 0) return;
    Array<std::uint64_t> other_keys(gpu, keys.size());
    Array<Index> other_values(gpu, values.size());
    cub::DoubleBuffer key_buffers(keys.data(), other_keys.data());
    cub::DoubleBuffer value_buffers(values.data(), other_values.data());
    const auto count = static_cast<Index>(keys.size());
    const auto end_bit = static_cast<int>(bits);
    with_scratch(gpu, [&](void* scratch, std::size_t& bytes) {
        return values.size() == 0
                   ? cub::DeviceRadixSort::SortKeys(scratch, bytes, key_buffers, count, 0, end_bit)
                   : cub::DeviceRadixSort::SortPairs(scratch, bytes, key_buffers, value_buffers,
                                                     count, 0, end_bit);
    });
    if (key_buffers.selector == 1) keys = std::move(other_keys);
    if (value_buffers.selector == 1) values = std::move(other_values);
}

Array<Index> collapse_runs(Gpu& gpu, Array<std::uint64_t>& keys) {
    if (keys.size() == 0) return {};
    const Array<std::uint64_t> distinct(gpu, keys.size());
    const Array<Index> lengths(gpu, keys.size());
    const Array<Index> runs(gpu, 1);
    with_scratch(gpu, [&](void* scratch, std::size_t& bytes) {
        return cub::DeviceRunLengthEncode::Encode(scratch, bytes, keys.data(), distinct.data(),
                                                  lengths.data(), runs.data(),
                                                  static_cast<int>(keys.size()));
    });
    keys = first_of(gpu, distinct, runs.at(0));
    return first_of(gpu, lengths, keys.size());
}

void exclusive_sum(Gpu& gpu, const Array<std::uint64_t>& numbers) {
    with_scratch(gpu, [&](void* scratch, std::size_t& bytes) {
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, numbers.data(),
                                             static_cast<Index>(numbers.size()));
    });
}

}  // namespace lexatlas::cuda
