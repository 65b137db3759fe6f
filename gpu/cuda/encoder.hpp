#pragma once

#include "compute/ops/encoder_ops.hpp"
#include "gpu/cuda/libraries.hpp"

namespace lexatlas::cuda {

std::unique_ptr<EncoderOps> make_encoder_ops(Gpu& gpu, Libraries& libraries);

}  // namespace lexatlas::cuda
