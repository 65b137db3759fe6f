#include <bit>

#include "gpu/cuda/blocks.cuh"
#include "gpu/cuda/linear.hpp"
#include "gpu/cuda/transpose.hpp"

namespace lexatlas::cuda {

LinearData::LinearData(Gpu& device, const LinearTask& task)
    : gpu(device),
      forward(gpu, with_ones(gpu, *resident(gpu, task.features.sparse))),
      backward(gpu, transpose(gpu, forward.matrix())),
      classes(gpu, *task.classes),
      weights(gpu, task.weights) {}

Array<float> LinearData::signed_costs(std::span<const LinearColumn> columns,
                                      std::size_t width) const {
    Array<float> costs(gpu, rows() * width);
    const Array<LinearColumn> own_columns(gpu, columns);
    for_each_cell(rows(), width,
                  [result = costs.data(), all = own_columns.data(), count = columns.size(),
                   members = classes.view(), row_weights = weights.data()] __device__(Cell cell) {
                      float cost =
                          cell.column < count ? -all[cell.column].cost * row_weights[cell.row] : 0;
                      for (auto at = members.offsets[cell.row];
                           at < members.offsets[cell.row + 1] && cost < 0; ++at) {
                          if (members.columns[at] == all[cell.column].positive_class) cost = -cost;
                      }
                      result[cell.at] = cost;
                  });
    return costs;
}

std::size_t LinearData::block_width(std::size_t columns, std::size_t by_rows,
                                    std::size_t by_features) const {
    const std::size_t column_bytes =
        sizeof(float) * (by_rows * rows() + by_features * features() +
                         forward.matrix().shape().nonzeros / 100 + 20'000);
    const std::size_t fitting = std::bit_floor(gpu.free_memory() / column_bytes);
    return std::clamp<std::size_t>(std::min(std::bit_ceil(columns), fitting), 4, widest_block);
}

}  // namespace lexatlas::cuda
