#pragma once

#include <memory>
#include <vector>

#include "compute/context.hpp"

namespace lexatlas {

/// Carries batches of terms from the tokenizers to the device that counts them, while the reading
/// goes on. Batches wait while the GPU is starting. Those that a GPU has taken are kept too, so
/// that they can be counted again: by the CPU if it fails, or in shards if they outgrow it.
class TermStream {
public:
    explicit TermStream(Context& context) : context_(context) {}

    /// `terms` bounds the term numbers so far; `work` is that of counting the whole input.
    void add(TermBatch batch, std::size_t terms, Work work);

    /// Counts what is left, and calls `step(counter, device)`, again on the CPU if the GPU fails.
    template <class Step>
    auto finish(const Step& step) {
        for (;;) {
            count_waiting();
            const double start = context_.journal.now();
            try {
                auto result = step(*counter_, *device_);
                context_.journal.record("tfidf", device_->name(), start);
                return result;
            } catch (const DeviceError& error) {
                start_again(error);
            }
        }
    }

private:
    void count_waiting();
    /// Returns how many batches it took.
    std::size_t count_shard();
    void start_again(const DeviceError& error);

    Context& context_;
    Device* device_ = nullptr;
    std::vector<TermBatch> batches_;
    std::unique_ptr<TermCounter> counter_;
    std::size_t counted_batches_ = 0;
    std::size_t waiting_terms_ = 0;
    std::size_t all_terms_ = 0;
    std::size_t terms_ = 0;
    std::size_t memory_ = 0;  ///< What the device had free when it began.
    bool sharded_ = false;
    Work work_;
};

}  // namespace lexatlas
