#pragma once

#include <cstring>
#include <memory>

#include "gpu/cuda/gpu.hpp"

namespace lexatlas::cuda {

/// A copy to the host that nobody waits for at once, so that the GPU can be given its next work
/// first. It goes through pinned memory, which is kept for the next copy.
class Download {
public:
    /// `source` may be freed or reused at once. A copy that was not finished is forgotten.
    void start(const Gpu& gpu, const Array<float>& source) {
        gpu.select();
        bytes_ = source.size() * sizeof(float);
        if (bytes_ > capacity_) {
            // Pinning is slow, and batches differ a little in size.
            const std::size_t capacity = bytes_ + bytes_ / 2;
            void* memory = nullptr;
            check(cudaStreamSynchronize(nullptr));
            check(cudaMallocHost(&memory, capacity));
            pinned_ = {memory, cudaFreeHost};
            capacity_ = capacity;
        }
        if (!done_) {
            // A thread that sleeps leaves its core to the tokenizer.
            cudaEvent_t event = nullptr;
            check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming | cudaEventBlockingSync));
            done_ = {event, cudaEventDestroy};
        }
        check(cudaMemcpyAsync(pinned_.get(), source.data(), bytes_, cudaMemcpyDeviceToHost));
        check(cudaEventRecord(done_.get()));
    }

    /// Waits for the copy, but not for later work.
    void finish(float* target) const {
        check(cudaEventSynchronize(done_.get()));
        std::memcpy(target, pinned_.get(), bytes_);
    }

private:
    std::shared_ptr<void> pinned_;
    std::shared_ptr<CUevent_st> done_;
    std::size_t capacity_ = 0;
    std::size_t bytes_ = 0;
};

}  // namespace lexatlas::cuda
