#pragma once

#include "gpu/cuda/measurer.hpp"

namespace lexatlas::cuda {

std::unique_ptr<Decomposition> make_decomposition(Gpu& gpu, const TableView& table,
                                                  std::span<const QpTask> tasks, std::size_t size);

}  // namespace lexatlas::cuda
