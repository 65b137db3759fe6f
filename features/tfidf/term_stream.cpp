#include "features/tfidf/term_stream.hpp"

#include "features/tfidf/shards.hpp"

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
    if (waiting_terms_ >= shard_terms &&
        (worker_ || !context_.coordinator.roster().is_starting())) {
        count_waiting();
    }
}

Rows TermStream::finish(const std::function<std::pair<Rows, Weighting>(TermCounter&)>& step) {
    for (;;) {
        count_waiting();
        if (sharded_) {
            const auto [counts, weighting] = step(*counter_);
            return weigh_in_shards(context_.coordinator, work_, counts, weighting);
        }
        const double start = context_.journal.now();
        try {
            const auto [counts, weighting] = step(*counter_);
            Rows vectors = worker_->device().features().weigh(counts, weighting);
            static_cast<void>(vectors->host());  // A GPU that dies later takes nothing with it.
            context_.coordinator.record("tfidf", *worker_, 1, start);
            return vectors;
        } catch (const DeviceError& error) {
            start_again(error);
        }
    }
}

std::size_t TermStream::count_shard() {
    if (!counter_) {
        memory_ = worker_->is_cpu() ? SIZE_MAX : worker_->device().free_memory();
        counter_ = worker_->device().features().make_counter();
        sharded_ = false;
    }
    const std::size_t size = std::min(2 * shard_terms, memory_ / (4 * counting_bytes));
    const bool outgrown = counted_bytes * all_terms_ + counting_bytes * size + 8 * terms_ > memory_;
    if (!sharded_ && (outgrown || has_company_)) {
        counter_ = make_sharded_counter(context_.coordinator, work_, batches_);
        sharded_ = true;
    }
    const auto shard = first_shard(std::span(batches_).subspan(counted_batches_), size);
    counter_->add(shard, terms_);
    return shard.size();
}

void TermStream::count_waiting() {
    while (!counter_ || counted_batches_ < batches_.size()) {
        if (!worker_) {
            // A second device needs a second pass, while one alone keeps up with the reading. So
            // the work is shared only on request.
            const std::vector<Worker*> crew = context_.coordinator.crew(work_);
            worker_ = crew.front();
            has_company_ = crew.size() > 1 && context_.coordinator.mixes_kinds();
        }
        try {
            worker_->starting.wait();
            const double start = context_.journal.now();
            counted_batches_ += count_shard();
            context_.coordinator.record("tfidf", *worker_, 0, start);
        } catch (const DeviceError& error) {
            start_again(error);
        }
    }
    waiting_terms_ = 0;
    if (worker_->is_cpu() && !sharded_) {
        batches_.clear();
        counted_batches_ = 0;
    }
}

void TermStream::start_again(const DeviceError& error) {
    if (!context_.coordinator.give_up_on(*worker_, error)) throw error;
    worker_ = nullptr;
    counter_.reset();
    counted_batches_ = 0;
}

}  // namespace lexatlas
