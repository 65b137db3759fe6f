#pragma once

#include "corpora/source.hpp"

namespace lexatlas {

/// The rows of a .npy array; or of a .npz file, which holds SciPy's CSR matrix or one dense one,
/// and may hold labels as "y" or "labels" and ids as "ids". Column j is LIBSVM's index j + 1.
std::unique_ptr<Source> open_numpy(ByteStream& bytes, Reading& reading);

}  // namespace lexatlas
