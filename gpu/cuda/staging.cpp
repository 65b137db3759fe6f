#include "gpu/cuda/staging.hpp"

#include <algorithm>
#include <cstring>

#include "core/parallel.hpp"
#include "gpu/cuda/gpu.hpp"

namespace lexatlas::cuda {
namespace {

constexpr std::size_t half_bytes = std::size_t{32} << 20;

/// A huge page to a thread, so that none waits for another's fault.
void copy_on_all_threads(std::byte* to, const std::byte* from, std::size_t bytes) {
    constexpr std::size_t page = std::size_t{2} << 20;
    parallel_for(divide_up(bytes, page), [&](std::size_t p) {
        std::memcpy(to + p * page, from + p * page, std::min(page, bytes - p * page));
    });
}

}  // namespace

Staging::Staging() {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, 2 * half_bytes));
    pinned_.reset(memory);
}

std::byte* Staging::half_for(std::size_t offset) const {
    return static_cast<std::byte*>(pinned_.get()) + offset % (2 * half_bytes);
}

void Staging::upload(std::byte* device, std::span<const std::byte> host) const {
    check(cudaStreamSynchronize(nullptr));
    for (std::size_t at = 0; at < host.size(); at += half_bytes) {
        const std::size_t bytes = std::min(half_bytes, host.size() - at);
        copy_on_all_threads(half_for(at), &host[at], bytes);
        check(cudaStreamSynchronize(nullptr));
        check(cudaMemcpyAsync(device + at, half_for(at), bytes, cudaMemcpyHostToDevice));
    }
    check(cudaStreamSynchronize(nullptr));
}

void Staging::download(const std::byte* device, std::span<std::byte> host) const {
    const auto bytes_from = [&](std::size_t at) { return std::min(half_bytes, host.size() - at); };
    const auto fetch = [&](std::size_t at) {
        check(cudaMemcpyAsync(half_for(at), device + at, bytes_from(at), cudaMemcpyDeviceToHost));
    };
    fetch(0);
    for (std::size_t at = 0; at < host.size(); at += half_bytes) {
        check(cudaStreamSynchronize(nullptr));
        if (at + half_bytes < host.size()) fetch(at + half_bytes);
        copy_on_all_threads(&host[at], half_for(at), bytes_from(at));
    }
}

}  // namespace lexatlas::cuda
