#include "gpu/common/partitions.hpp"

#include "gpu/opencl/gpu.hpp"

namespace lexatlas::gpu {

using namespace opencl;

/// As `STATE` in kernels/partitions.cl.
auto GpuPartitions::state(const Pass& pass) const {
    return std::tie(pass, chosen_, *shares_, document_masses_, scales_, members_, sums_, masses_,
                    applicants_);
}

void GpuPartitions::find_scales_and_masses(const Array<std::uint64_t>& totals) {
    run(gpu_, "partitions/sum_shares", item_per(documents_), *shares_, documents_, totals,
        document_masses_);
    run(gpu_, "partitions/scale_totals", item_per(totals.size()), totals, totals.size(), scales_);
}

void GpuPartitions::join_first_clusters(const Pass& pass) {
    run(gpu_, "partitions/move_documents", team_per(pass.count * pass.partitions), state(pass),
        Array<Wish>(), 0U);
}

void GpuPartitions::judge(const Pass& pass, std::uint32_t salt) {
    run(gpu_, "partitions/judge", team_per(pass.count * pass.partitions), state(pass), wishes_,
        noise_, salt);
}

void GpuPartitions::grant_wishes(const Pass& pass, std::uint32_t salt) {
    run(gpu_, "partitions/move_documents", team_per(pass.count * pass.partitions), state(pass),
        wishes_, salt);
}

void GpuPartitions::unscale_sums(std::size_t first, const Array<float>& sums) {
    run(gpu_, "partitions/unscale", item_per(sums.size()), sums_, first, scales_, sums.size(),
        clusters_, sums);
}

}  // namespace lexatlas::gpu
