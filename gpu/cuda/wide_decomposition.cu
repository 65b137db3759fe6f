// Several working sets of one task. Each has its own copy of the point, and after every round the
// copies are brought together: with d the sum of all sets' moves and v the slopes, the best length
// along d is d . v / d'K d, and K d is the sum of the changes in the copies' slopes.
#include "gpu/common/decomposition.hpp"
#include "gpu/cuda/launch.cuh"

namespace lexatlas::cuda {
namespace {

/// The whole step gains over four fifths of what the best one would, and it leaves variables on
/// their bounds.
constexpr double nearly_whole = 0.7;
constexpr unsigned line_blocks = 128;

/// The agreed point, and after one another the sets' copies of it.
struct Copies {
    double* values;
    double* slopes;
    double* copied_values;
    double* copied_slopes;
    std::size_t size;
    std::size_t sets;

    /// At most one set has moved a variable.
    [[nodiscard]] __device__ double moved_value(std::size_t i) const {
        double value = values[i];
        for (std::size_t at = i; at < sets * size; at += size)
            value = copied_values[at] != values[i] ? copied_values[at] : value;
        return value;
    }
    [[nodiscard]] __device__ double slope_change(std::size_t i) const {
        double change = 0;
        for (std::size_t at = i; at < sets * size; at += size)
            change += copied_slopes[at] - slopes[i];
        return change;
    }
};

/// Each block's part of d . v and d'K d.
__global__ void measure_line(Copies points, double2* parts) {
    __shared__ double2 sums[block_warps];
    double2 sum{};
    constexpr std::size_t threads = std::size_t{line_blocks} * block_threads;
    for (std::size_t i = thread_number(); i < points.size; i += threads) {
        const double move = points.moved_value(i) - points.values[i];
        if (move == 0) continue;
        sum = make_double2(sum.x + move * points.slopes[i], sum.y - move * points.slope_change(i));
    }
    sum = make_double2(warp_sum(sum.x), warp_sum(sum.y));
    if (lane_number() == 0) sums[threadIdx.x / warp_size] = sum;
    __syncthreads();
    sum = lane_number() < block_warps ? sums[lane_number()] : double2{};
    sum = make_double2(warp_sum(sum.x), warp_sum(sum.y));
    if (threadIdx.x == 0) parts[blockIdx.x] = sum;
}

/// One warp.
__global__ void choose_length(const double2* parts, double* length) {
    double2 sum{};
    for (unsigned block = lane_number(); block < line_blocks; block += warp_size)
        sum = make_double2(sum.x + parts[block].x, sum.y + parts[block].y);
    sum = make_double2(warp_sum(sum.x), warp_sum(sum.y));
    if (lane_number() == 0) *length = sum.x > 0 && sum.x < nearly_whole * sum.y ? sum.x / sum.y : 1;
}

/// One thread per variable.
__global__ void follow_line(Copies points, const double* length) {
    const std::size_t i = thread_number();
    if (i >= points.size) return;
    double value = points.moved_value(i);
    if (*length < 1) value = points.values[i] + *length * (value - points.values[i]);
    const double slope = points.slopes[i] + *length * points.slope_change(i);
    points.values[i] = value;
    points.slopes[i] = slope;
    for (std::size_t at = i; at < points.sets * points.size; at += points.size) {
        points.copied_values[at] = value;
        points.copied_slopes[at] = slope;
    }
}

class WideDecomposition final : public GpuDecomposition {
public:
    WideDecomposition(Runtime& gpu, const Table& table, std::span<const QpTask> copies, Index size)
        : GpuDecomposition(gpu, table, copies, size, copies.size()),
          values_(gpu, wholes().values.download(0, copies.front().size())),
          slopes_(gpu, wholes().slopes.download(0, values_.size())),
          line_(gpu, line_blocks),
          length_(gpu, 1) {}

protected:
    void end_round() override {
        Runtime& gpu = wholes().gpu;
        const Copies points{.values = values_.data(),
                            .slopes = slopes_.data(),
                            .copied_values = wholes().values.data(),
                            .copied_slopes = wholes().slopes.data(),
                            .size = values_.size(),
                            .sets = wholes().list.size()};
        launch(gpu, measure_line, {.blocks = dim3(line_blocks)}, points, line_);
        launch(gpu, choose_length, {.blocks = dim3(1), .threads = dim3(warp_size)}, line_, length_);
        launch(gpu, follow_line, thread_per(points.size), points, length_);
    }

private:
    Array<double> values_;
    Array<double> slopes_;
    Array<double2> line_;
    Array<double> length_;
};

}  // namespace
}  // namespace lexatlas::cuda

std::unique_ptr<lexatlas::Decomposition> lexatlas::gpu::make_wide_decomposition(
    Runtime& gpu, const Table& table, std::span<const QpTask> copies, Index size) {
    return std::make_unique<cuda::WideDecomposition>(gpu, table, copies, size);
}
