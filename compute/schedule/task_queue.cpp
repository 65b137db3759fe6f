#include "compute/schedule/task_queue.hpp"

#include <algorithm>

namespace lexatlas {

TaskQueue::TaskQueue(std::vector<double> core_seconds, std::span<const Batch> finished)
    : sizes_(std::move(core_seconds)), finished_(sizes_.size()) {
    for (const Batch& batch : finished) {
        for (std::size_t task = batch.first; task < batch.last; ++task) finished_[task] = true;
    }
    for (std::size_t task = 0; task < sizes_.size(); ++task)
        left_ += finished_[task] ? 0 : sizes_[task];
}

Batch TaskQueue::take(const Request& request) {
    while (next_ < sizes_.size() && finished_[next_]) ++next_;
    Batch batch{.first = next_, .last = next_};
    if (next_ == sizes_.size()) return batch;
    if (request.largest_part < 1 && sizes_[next_] > request.largest_part * left_) return batch;

    // A worker may be three times slower than it claims, and what it holds is missing from `left_`,
    // by which the others decide whether to go on. One that is nearly all of the team is trusted,
    // since nobody could make up for it anyway.
    const double trust = request.share > 0.85 ? request.share : 1.0 / 3;
    double wanted = std::max(left_ * request.share * trust, request.least);
    if (left_ - wanted < request.least / 2) wanted = 2 * left_;
    wanted = std::min(wanted, request.most);
    for (double taken = 0; next_ < sizes_.size() && !finished_[next_]; batch.last = ++next_) {
        if (taken > wanted && batch.size() % request.abreast == 0) break;
        taken += sizes_[next_];
        left_ -= sizes_[next_];
    }
    return batch;
}

}  // namespace lexatlas
