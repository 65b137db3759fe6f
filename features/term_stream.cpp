#include "features/term_stream.hpp"

namespace lexatlas {
namespace {

/// Enough occurrences to fill a GPU, or all cores.
constexpr std::size_t shard_terms = std::size_t{1} << 22;

}  // namespace

void TermStream::add(TermBatch batch, std::size_t terms, Work work) {
    waiting_terms_ += batch.terms.size();
    batches_.push_back(std::move(batch));
    terms_ = terms;
    work_ = work;
    if (waiting_terms_ >= shard_terms && (device_ || !context_.coordinator.gpu_is_starting())) {
        count_waiting();
    }
}

void TermStream::count_waiting() {
    while (!counter_ || counted_batches_ < batches_.size()) {
        if (!device_) device_ = &context_.coordinator.choose(work_);
        const double start = context_.journal.now();
        std::size_t last = counted_batches_;
        for (std::size_t terms = 0; last < batches_.size() && terms < 2 * shard_terms; ++last) {
            terms += batches_[last].terms.size();
        }
        try {
            if (!counter_) counter_ = device_->features().make_counter();
            counter_->add(std::span(batches_).subspan(counted_batches_, last - counted_batches_),
                          terms_);
            counted_batches_ = last;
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
