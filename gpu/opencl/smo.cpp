#include "gpu/common/decomposition.hpp"
#include "gpu/opencl/gpu.hpp"

namespace lexatlas::gpu {

using namespace opencl;

namespace {

/// As `PROBLEMS` in kernels/problem.cl.
auto arrays_of(const Problems& all) {
    return std::tie(all.list, all.table.entries, all.table.stride, all.rows, all.signs, all.weights,
                    all.values, all.slopes);
}

}  // namespace

std::size_t Problems::largest_size(const Runtime& /*gpu*/) {
    return group_size * held;
}

void Problems::solve(const Array<Index>& chosen, std::size_t count, std::size_t /*largest*/,
                     const Array<QpProgress>& progress) const {
    run(gpu, "smo/solve", group_per(count), arrays_of(*this), chosen, progress);
}

void Problems::multiply_by_signs(bool starting) const {
    run(gpu, "smo/multiply_by_signs", group_per(list.size()), arrays_of(*this),
        static_cast<Index>(starting));
}

/// As `ROUND` in kernels/decomposition.cl.
auto GpuDecomposition::round() const {
    return std::tuple_cat(arrays_of(batch_.problems()),
                          std::tie(chosen_, size_, slots_, exchanged_));
}

void GpuDecomposition::renew_working_sets(std::size_t count) {
    run(parts_.gpu, "decomposition/renew_buckets", team_per(count * size_ / 4), round(), count,
        turns_);
}

void GpuDecomposition::gather_working_sets(std::size_t count) {
    run(parts_.gpu, "decomposition/gather", item_per(count * size_ * size_ / held), round(), count,
        arrays_of(parts_));
}

std::unique_ptr<Decomposition> make_wide_decomposition(Runtime& /*gpu*/, const Table& /*table*/,
                                                       std::span<const QpTask> /*copies*/,
                                                       Index /*size*/) {
    return nullptr;
}

void GpuDecomposition::commit_working_sets(std::size_t count) {
    run(parts_.gpu, "decomposition/commit", group_per(count), round(), parts_.values, moves_,
        move_counts_);
    run(parts_.gpu, "decomposition/update_slopes", item_per(count * largest_), round(), count,
        largest_, moves_, move_counts_);
}

}  // namespace lexatlas::gpu
