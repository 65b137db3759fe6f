#include "gpu/cuda/sort.hpp"

#include <cub/device/device_radix_sort.cuh>

namespace lexatlas::cuda {

void sort_by_key(Runtime& gpu, Array<std::uint64_t>& keys, Array<Index>& values, unsigned bits) {
    if (keys.size() == 0) return;
    Array<std::uint64_t> other_keys(gpu, keys.size());
    Array<Index> other_values(gpu, values.size());
    cub::DoubleBuffer key_buffers(keys.data(), other_keys.data());
    cub::DoubleBuffer value_buffers(values.data(), other_values.data());
    // CUB is called twice: to learn how much scratch space it needs, and to work.
    std::size_t bytes = 0;
    const auto sort = [&](void* scratch) {
        check(cub::DeviceRadixSort::SortPairs(scratch, bytes, key_buffers, value_buffers,
                                              static_cast<Index>(keys.size()), 0,
                                              static_cast<int>(bits)));
    };
    sort(nullptr);
    sort(Array<char>(gpu, bytes).data());
    if (key_buffers.selector == 1) keys = std::move(other_keys);
    if (value_buffers.selector == 1) values = std::move(other_values);
}

}  // namespace lexatlas::cuda
