#pragma once

#include <algorithm>
#include <numeric>
#include <string_view>
#include <vector>

#include "compute/ops/role.hpp"

namespace lexatlas {

/// The size of a piece of work. It is worked out from sizes and never timed, so that the same
/// command always makes the same choices.
struct Work {
    /// What one typical core would need.
    double core_seconds = 0;
    /// How many cores an H100 is worth on it. 0: it needs no device.
    double gpu_cores = 400;
    /// It goes only to devices that take all of these.
    Roles roles{};
    /// The part of an H100's time that goes into double-precision arithmetic.
    double double_share = 0;
};

/// The documents in one task of prediction.
inline constexpr std::size_t shard_rows = 128;

/// Consecutive tasks, by number.
struct Batch {
    std::size_t first = 0;
    std::size_t last = 0;  ///< One past.

    [[nodiscard]] std::size_t size() const { return last - first; }
    /// Its part among the `count` tasks from `start` on, numbered from there.
    [[nodiscard]] Batch within(std::size_t start, std::size_t count) const {
        return {.first = std::clamp(first, start, start + count) - start,
                .last = std::clamp(last, start, start + count) - start};
    }
    void serialize(auto& archive) { archive(first, last); }
};

/// Independent tasks, which workers take in batches from the front. They follow from the data and
/// the options alone, so that all ranks, and a later run, number them alike.
struct Tasks {
    std::string_view stage;
    std::vector<double> core_seconds{};  ///< Per task,
    double setup_core_seconds = 0;       ///< and for each batch.
    double gpu_cores = Work{}.gpu_cores;
    Roles roles{};
    double double_share = 0;
    /// On the CPU a task keeps only one thread busy.
    bool one_thread_each = false;
    /// An accelerator does this many in little more than the time of one.
    std::size_t gpu_abreast = 1;

    /// `work` in equal parts.
    static Tasks even(std::string_view stage, std::size_t count, Work work) {
        return {.stage = stage,
                .core_seconds = std::vector(count, work.core_seconds / static_cast<double>(count)),
                .gpu_cores = work.gpu_cores,
                .roles = work.roles,
                .double_share = work.double_share};
    }

    [[nodiscard]] std::size_t size() const { return core_seconds.size(); }
    [[nodiscard]] Work work() const {
        return {.core_seconds =
                    std::accumulate(core_seconds.begin(), core_seconds.end(), setup_core_seconds),
                .gpu_cores = gpu_cores,
                .roles = roles,
                .double_share = double_share};
    }
};

}  // namespace lexatlas
