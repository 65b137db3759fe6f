#include "apps/serve/models/batcher.hpp"

#include <tbb/task_arena.h>

namespace lexatlas::serve {
namespace {

constexpr std::size_t most_requests = 1024;
constexpr std::size_t most_documents = 100'000;
constexpr std::size_t batch_documents = 1024;
/// By then its client has probably given up.
constexpr std::chrono::seconds longest_wait{30};
/// For less text than this, waking the other cores costs more than they save.
constexpr std::size_t bytes_for_one_core = 64 << 10;

}  // namespace

void Batcher::add(std::shared_ptr<LoadedModel> model, Question question, std::size_t bytes,
                  Reply reply) {
    {
        const std::scoped_lock lock(mutex_);
        if (queue_.size() >= most_requests || queued_documents_ >= most_documents)
            throw Refusal(503, "the model's queue is full; try again");
        queued_documents_ += question.size();
        queue_.push_back({.model = std::move(model),
                          .question = std::move(question),
                          .bytes = bytes,
                          .reply = std::move(reply)});
    }
    filled_.notify_one();
}

Tallies Batcher::tallies() const {
    const std::scoped_lock lock(mutex_);
    Tallies now = tallies_;
    now.waiting = queue_.size();
    return now;
}

/// The first in the queue, and those that can be answered together with it.
Batcher::Batch Batcher::take_batch() {
    Batch batch;
    std::size_t documents = 0;
    for (auto next = queue_.begin(); next != queue_.end();) {
        const auto one = next++;
        if (!batch.empty() && (one->model != batch.front().model ||
                               one->question.wishes != batch.front().question.wishes ||
                               documents + one->question.size() > batch_documents))
            continue;
        documents += one->question.size();
        batch.splice(batch.end(), queue_, one);
    }
    queued_documents_ -= documents;
    return batch;
}

void Batcher::work(const std::stop_token& stop) {
    tbb::task_arena one_core(1);
    std::unique_lock lock(mutex_);
    while (filled_.wait(lock, stop, [&] { return !queue_.empty(); })) {
        Batch batch = take_batch();
        lock.unlock();
        std::size_t bytes = 0;
        for (const Waiting& waiting : batch) bytes += waiting.bytes;
        if (bytes < bytes_for_one_core && batch.front().model->is_light()) {
            one_core.execute([&] { answer(std::move(batch)); });
        } else {
            answer(std::move(batch));
        }
        lock.lock();
    }
}

void Batcher::answer(Batch batch) {
    for (; !batch.empty() && Clock::now() - batch.front().since > longest_wait; batch.pop_front())
        batch.front().reply(Response::failure(503, "the model is too far behind; try again"));
    if (batch.empty()) return;
    std::vector<const Question*> questions;
    for (const Waiting& waiting : batch) questions.push_back(&waiting.question);
    std::vector<std::string> bodies;
    try {
        bodies = batch.front().model->answer(questions);
    } catch (const std::exception&) {
        if (batch.size() == 1) {
            batch.front().reply(Response::failure(std::current_exception()));
            return;
        }
        // One request's fault must not be the others'.
        for (Waiting& waiting : batch) answer({std::move(waiting)});
        return;
    }
    {
        const std::scoped_lock lock(mutex_);
        ++tallies_.batches;
        for (const Clock::time_point now = Clock::now(); const Waiting& waiting : batch) {
            tallies_.add_request(waiting.question.size(),
                                 std::chrono::duration<double>(now - waiting.since).count());
        }
    }
    for (std::size_t i = 0; const Waiting& waiting : batch)
        waiting.reply({.body = std::move(bodies[i++])});
}

}  // namespace lexatlas::serve
