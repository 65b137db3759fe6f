#pragma once

#include <span>
#include <vector>

#include "compute/schedule/work.hpp"

namespace lexatlas {

/// Guided self-scheduling (Polychronopoulos and Kuck 1987): a worker takes part of its fair share
/// of what is left, so batches shrink, and fast and slow workers end together with none timed.
class TaskQueue {
public:
    struct Request {
        /// The worker's speed over that of all workers.
        double share = 1;
        /// The bounds of its batch, in core-seconds.
        double least = 0;
        double most = 0;
        /// It runs this many tasks in the time of one.
        std::size_t abreast = 1;
        /// It declines a task that is more than this part of what is left, since the others would
        /// finish all of that sooner.
        double largest_part = 1;

        void serialize(auto& archive) { archive(share, least, most, abreast, largest_part); }
    };

    TaskQueue(std::vector<double> core_seconds, std::span<const Batch> finished);

    /// An empty batch ends the worker's turn. It lies past the last task only if none is left.
    Batch take(const Request& request);

private:
    std::vector<double> sizes_;
    std::vector<bool> finished_;
    std::size_t next_ = 0;
    double left_ = 0;
};

}  // namespace lexatlas
