#pragma once

#include <mutex>

#include "gpu/cuda/gpu.hpp"
#include "gpu/cuda/libraries/interface.hpp"

namespace lexatlas::cuda {

inline Csr csr_of(const DeviceMatrix& matrix) {
    const auto [rows, offsets, columns, values] = matrix.view();
    return {.rows = rows,
            .width = matrix.width(),
            .offsets = offsets,
            .columns = columns,
            .values = values};
}

/// Whether LEXATLAS_CUSPARSE is set. It gives cuSPARSE the products and transposes at which our
/// own kernels are faster, so that bench/ can show the two side by side.
bool cusparse_for_all();

/// Loads them all, to say which are there.
std::vector<Library> list_libraries();
/// Loads those that a role needs. Empty if they are all there.
std::string missing_for(Role role);

/// NVIDIA's libraries on one GPU, each started on first use. Asking for one selects the GPU.
class Libraries {
public:
    explicit Libraries(Gpu& gpu) : gpu_(gpu) {}

    Cusparse& sparse() { return started(sparse_); }
    CublasLt& blas() { return started(blas_); }
    Cusolver& solver() { return started(solver_); }
    /// Starts those that a role needs. Another thread may be using the GPU meanwhile.
    void prepare(Role role);

private:
    template <class Interface>
    Interface& started(std::unique_ptr<Interface>& library);

    Gpu& gpu_;
    std::mutex mutex_;
    std::unique_ptr<Cusparse> sparse_;
    std::unique_ptr<CublasLt> blas_;
    std::unique_ptr<Cusolver> solver_;
};

}  // namespace lexatlas::cuda
