#pragma once

#include "compute/ops/encoder_ops.hpp"

namespace lexatlas::cpu {

/// It loads oneDNN when it is first used.
std::unique_ptr<EncoderOps> make_encoder_ops();

}  // namespace lexatlas::cpu
