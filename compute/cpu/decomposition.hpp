#pragma once

#include "compute/cpu/smo.hpp"

namespace lexatlas::cpu {

std::unique_ptr<Decomposition> make_decomposition(const TableView& table,
                                                  std::span<const QpTask> tasks, std::size_t size);

}  // namespace lexatlas::cpu
