#include "features/term_stream.hpp"

#include "features/shards.hpp"

namespace lexatlas {
namespace {

/// Enough occurrences to fill a GPU, or all cores.
constexpr std::size_t shard_terms = std::size_t{1} << 22;

}  // namespace

void TermStream::add(TermBatch batch, std::size_t terms, Work work) {
    waiting_terms_ += batch.terms.size();
    all_terms_ += batch.terms.size() + batch.ends.size();
    batches_.push_back(std::move(batch));
    terms_ = terms;
    work_ = work;
    if (waiting_terms_ >= shard_terms && (device_ || !context_.coordinator.gpu_is_starting())) {
        count_waiting();
    }
}

std::size_t TermStream::count_shard() {
    if (!counter_) {
        memory_ = device_ == &context_.coordinator.cpu() ? SIZE_MAX : device_->free_memory();
        counter_ = device_->features().make_counter();
        sharded_ = false;
    }
    const std::size_t size = std::min(2 * shard_terms, memory_ / (4 * counting_bytes));
    if (!sharded_ && counted_bytes * all_terms_ + counting_bytes * size + 8 * terms_ > memory_) {
        counter_ = make_sharded_counter(*device_, batches_);
        sharded_ = true;
    }
    const auto shard = first_shard(std::span(batches_).subspan(counted_batches_), size);
    counter_->add(shard, terms_);
    return shard.size();
}

void TermStream::count_waiting() {
    while (!counter_ || counted_batches_ < batches_.size()) {
        if (!device_) device_ = &context_.coordinator.choose(work_);
        const double start = context_.journal.now();
        try {
            counted_batches_ += count_shard();
            context_.journal.record("tfidf", device_->name(), start);
        } catch (const DeviceError& error) {
            start_again(error);
        }
    }
    waiting_terms_ = 0;
    if (device_ == &context_.coordinator.cpu()) {
        batches_.clear();
        counted_batches_ = 0;
    }
}

void TermStream::start_again(const DeviceError& error) {
    if (!context_.coordinator.give_up_on(*device_, error)) throw error;
    device_ = nullptr;
    counter_.reset();
    counted_batches_ = 0;
}

}  // namespace lexatlas
