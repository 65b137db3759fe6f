#pragma once

#include "compute/ops/kernel_ops.hpp"

namespace lexatlas::cpu {

std::unique_ptr<KernelTable> make_table(const TableSpec& spec);

}  // namespace lexatlas::cpu
