#pragma once

#include <condition_variable>
#include <list>
#include <thread>

#include "apps/serve/models/loaded_model.hpp"
#include "apps/serve/models/metrics.hpp"

namespace lexatlas::serve {

/// A queue, and a thread that answers it. All that has come in while the thread was busy makes its
/// next batch, so batches grow with the load, and a lone request waits for nothing.
class Batcher {
public:
    /// Throws a `Refusal` if the queue is full. The question is answered by the version of the
    /// model that read it.
    void add(std::shared_ptr<LoadedModel> model, Question question, std::size_t bytes, Reply reply);
    [[nodiscard]] Tallies tallies() const;

private:
    using Clock = std::chrono::steady_clock;
    struct Waiting {
        std::shared_ptr<LoadedModel> model;
        Question question;
        std::size_t bytes;
        Reply reply;
        Clock::time_point since = Clock::now();
    };
    using Batch = std::list<Waiting>;

    void work(const std::stop_token& stop);
    Batch take_batch();
    void answer(Batch batch);

    mutable std::mutex mutex_;
    std::condition_variable_any filled_;
    Batch queue_;
    std::size_t queued_documents_ = 0;
    Tallies tallies_;
    std::jthread thread_{[this](const std::stop_token& stop) { work(stop); }};
};

}  // namespace lexatlas::serve
