#include "gpu/cuda/staging.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/parallel.hpp"
#include "gpu/cuda/gpu.hpp"

namespace lexatlas::cuda {
namespace {

constexpr std::size_t half_bytes = std::size_t{32} << 20;

struct Copy {
    std::byte* to;
    std::span<const std::byte> from;
};

void add_copies(std::byte* to, std::span<const std::byte> from, std::size_t each,
                std::vector<Copy>& copies) {
    for (std::size_t at = 0; at < from.size(); at += each)
        copies.push_back(
            {.to = to + at, .from = from.subspan(at, std::min(each, from.size() - at))});
}

void copy_on_all_threads(std::span<const Copy> copies) {
    parallel_for(copies.size(), [&](std::size_t c) {
        std::memcpy(copies[c].to, copies[c].from.data(), copies[c].from.size());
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

void Staging::upload(std::byte* device, Pieces host) const {
    constexpr std::size_t each = std::size_t{512} << 10;
    std::vector<Copy> copies;
    std::size_t sent = 0;
    std::size_t waiting = 0;
    const auto send = [&] {
        copy_on_all_threads(std::exchange(copies, {}));
        check(cudaStreamSynchronize(nullptr));
        check(cudaMemcpyAsync(device + sent, half_for(sent), waiting, cudaMemcpyHostToDevice));
        sent += std::exchange(waiting, 0);
    };
    for (std::span rest : host) {
        while (!rest.empty()) {
            const std::size_t bytes = std::min(rest.size(), half_bytes - waiting);
            add_copies(half_for(sent) + waiting, rest.first(bytes), each, copies);
            rest = rest.subspan(bytes);
            waiting += bytes;
            if (waiting == half_bytes) send();
        }
    }
    if (waiting > 0) send();
    check(cudaStreamSynchronize(nullptr));
}

void Staging::download(const std::byte* device, std::span<std::byte> host) const {
    // A huge page to a thread, so that none waits for another's fault.
    constexpr std::size_t each = std::size_t{2} << 20;
    const auto bytes_from = [&](std::size_t at) { return std::min(half_bytes, host.size() - at); };
    const auto fetch = [&](std::size_t at) {
        check(cudaMemcpyAsync(half_for(at), device + at, bytes_from(at), cudaMemcpyDeviceToHost));
    };
    fetch(0);
    for (std::size_t at = 0; at < host.size(); at += half_bytes) {
        check(cudaStreamSynchronize(nullptr));
        if (at + half_bytes < host.size()) fetch(at + half_bytes);
        std::vector<Copy> copies;
        add_copies(&host[at], {half_for(at), bytes_from(at)}, each, copies);
        copy_on_all_threads(copies);
    }
}

}  // namespace lexatlas::cuda
