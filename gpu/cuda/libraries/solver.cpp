// These libraries take matrices by columns, so to them our lower triangles are upper ones.
#include <cublas_v2.h>
#include <cusolverDn.h>

#include "gpu/cuda/libraries/handles.hpp"

namespace lexatlas::cuda {
namespace {

void check_blas(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS)
        throw DeviceError(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
}

void check(cusolverStatus_t status) {
    if (status != CUSOLVER_STATUS_SUCCESS)
        throw DeviceError("cuSOLVER failed with status " + std::to_string(status));
}

constexpr double one = 1;

class StartedCusolver final : public Cusolver {
public:
    explicit StartedCusolver(Allocate allocate) : allocate_(std::move(allocate)) {}

    void add_square(DenseView<const double> a, DenseView<double> c) override {
        check_blas(cublasDsyrk_64(blas_.get(), CUBLAS_FILL_MODE_UPPER,
                                  a.by_rows() ? CUBLAS_OP_T : CUBLAS_OP_N, a.rows, a.columns, &one,
                                  a.data, leading_step(a), &one, c.data, leading_step(c)));
    }

    void factor(DenseView<double> a, int* failed) override {
        const int size = static_cast<int>(a.rows);
        const int step = static_cast<int>(a.row_step);
        int room = 0;
        check(cusolverDnDpotrf_bufferSize(solver_.get(), CUBLAS_FILL_MODE_UPPER, size, a.data, step,
                                          &room));
        check(cusolverDnDpotrf(solver_.get(), CUBLAS_FILL_MODE_UPPER, size, a.data, step,
                               static_cast<double*>(allocate_(room * sizeof(double)).get()), room,
                               failed));
    }

    void divide(DenseView<double> x, DenseView<const double> l, bool transpose) override {
        // A row-major x is x' to cuBLAS, and then x' = inverse(l') x'.
        const DenseView<double> stored = x.by_rows() ? x.transposed() : x;
        check_blas(cublasDtrsm_64(
            blas_.get(), x.by_rows() ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_UPPER,
            transpose == x.by_rows() ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, stored.rows,
            stored.columns, &one, l.data, leading_step(l), x.data, leading_step(x)));
    }

private:
    Allocate allocate_;
    Owned<cublasHandle_t> blas_ = own<check_blas>(cublasCreate, cublasDestroy);
    Owned<cusolverDnHandle_t> solver_ = own<check>(cusolverDnCreate, cusolverDnDestroy);
};

}  // namespace

extern "C" [[gnu::visibility("default")]] const auto lexatlas_library =
    entry_of<Cusolver, StartedCusolver, cusolverGetProperty>;

}  // namespace lexatlas::cuda
