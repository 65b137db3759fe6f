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

    /// Counts what is left, and weighs the counts that `step` makes of it. If a device fails,
    /// `step` is called again with another's counter. The host then has the result too.
    Rows finish(const std::function<std::pair<Rows, Weighting>(TermCounter&)>& step);

private:
    void count_waiting();
    /// Returns how many batches it took.
    std::size_t count_shard();
    void start_again(const DeviceError& error);

    Context& context_;
    Worker* worker_ = nullptr;
    bool has_company_ = false;  ///< Other devices will count too.
    std::vector<TermBatch> batches_;
    std::unique_ptr<TermCounter> counter_;
    std::size_t counted_batches_ = 0;
    std::size_t waiting_terms_ = 0;
    std::size_t all_terms_ = 0;
    std::size_t terms_ = 0;
    std::size_t memory_ = 0;  ///< What the device had free when it began.
    bool sharded_ = false;
    Work work_{.gpu_cores = 0};
};

}  // namespace lexatlas
