#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>
#include <vector>

namespace lexatlas {

/// The number of a document, term, unit, cluster or class.
using Index = std::uint32_t;
inline constexpr Index no_index = std::numeric_limits<Index>::max();

constexpr std::size_t divide_up(std::size_t value, std::size_t step) {
    return (value + step - 1) / step;
}

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
    return divide_up(value, step) * step;
}

/// Leaves elements uninitialised, so that the threads that fill an array also take its page
/// faults, and asks for huge pages, so that there are few of them.
template <class T>
struct BulkAllocator {
    using value_type = T;

    BulkAllocator() = default;
    template <class U>
    explicit BulkAllocator(const BulkAllocator<U>& /*other*/) {}

    T* allocate(std::size_t count) {
        const std::size_t bytes = count * sizeof(T);
        void* memory = ::operator new(bytes, alignment(bytes));
        if (bytes >= large) madvise(memory, bytes, MADV_HUGEPAGE);
        return static_cast<T*>(memory);
    }
    void deallocate(T* memory, std::size_t count) {
        ::operator delete(memory, alignment(count * sizeof(T)));
    }
    template <class U>
    void construct(U* place) {
        ::new (static_cast<void*>(place)) U;
    }
    bool operator==(const BulkAllocator&) const = default;

private:
    static constexpr std::size_t huge_page = std::size_t{2} << 20;
    static constexpr std::size_t large = 2 * huge_page;
    static std::align_val_t alignment(std::size_t bytes) {
        return std::align_val_t{bytes >= large ? huge_page : 64};
    }
};

/// A vector for bulk data. `Buffer<T>(n)` and `resize(n)` do not zero it.
template <class T>
using Buffer = std::vector<T, BulkAllocator<T>>;

}  // namespace lexatlas
