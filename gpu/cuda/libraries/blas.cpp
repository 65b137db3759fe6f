#include <cublasLt.h>

#include <algorithm>
#include <bit>

#include "gpu/cuda/libraries/handles.hpp"

namespace lexatlas::cuda {
namespace {

void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS)
        throw DeviceError(std::string("cuBLASLt failed: ") + cublasLtGetStatusString(status));
}

/// Enough to split a long sum among all of a large GPU.
constexpr std::size_t workspace_bytes = std::size_t{8} << 20;

/// The column-major matrix that lies where `view` does: itself or its transpose.
template <class T>
Owned<cublasLtMatrixLayout_t> layout_of(const DenseView<T>& view, cudaDataType type) {
    const DenseView<T> stored = view.by_rows() ? view.transposed() : view;
    return own<check>(cublasLtMatrixLayoutCreate, cublasLtMatrixLayoutDestroy, type, stored.rows,
                      stored.columns, std::max<std::int64_t>(leading_step(view), 1));
}

std::uint32_t alignment_of(const void* address) {
    return 1U << std::countr_zero(reinterpret_cast<std::uintptr_t>(address) | 256U);
}

class StartedCublasLt final : public CublasLt {
public:
    explicit StartedCublasLt(Allocate allocate) : allocate_(std::move(allocate)) {}

    void multiply(const DenseProduct<float>& product, Precision precision) override {
        run(product, CUDA_R_32F,
            precision == Precision::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F);
    }
    void multiply(const DenseProduct<double>& product) override {
        run(product, CUDA_R_64F, CUBLAS_COMPUTE_64F);
    }

private:
    template <class T>
    void run(const DenseProduct<T>& given, cudaDataType type, cublasComputeType_t arithmetic) {
        if (given.c.rows == 0 || given.c.columns == 0) return;
        // The result must be column-major.
        const auto [a, b, c, factor, kept] = given.c.by_rows() ? given.transposed() : given;
        const auto operation =
            own<check>(cublasLtMatmulDescCreate, cublasLtMatmulDescDestroy, arithmetic, type);
        for (const auto& [side, view] : {std::pair(CUBLASLT_MATMUL_DESC_TRANSA, a),
                                         std::pair(CUBLASLT_MATMUL_DESC_TRANSB, b)}) {
            const cublasOperation_t turn = view.by_rows() ? CUBLAS_OP_T : CUBLAS_OP_N;
            check(cublasLtMatmulDescSetAttribute(operation.get(), side, &turn, sizeof turn));
        }
        const auto left = layout_of(a, type);
        const auto right = layout_of(b, type);
        const auto result = layout_of(c, type);

        const auto wishes =
            own<check>(cublasLtMatmulPreferenceCreate, cublasLtMatmulPreferenceDestroy);
        const auto wish = [&](cublasLtMatmulPreferenceAttributes_t what, auto value) {
            check(cublasLtMatmulPreferenceSetAttribute(wishes.get(), what, &value, sizeof value));
        };
        wish(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_bytes);
        wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignment_of(a.data));
        wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignment_of(b.data));
        wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignment_of(c.data));
        wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignment_of(c.data));
        cublasLtMatmulHeuristicResult_t best{};
        int found = 0;
        check(cublasLtMatmulAlgoGetHeuristic(handle_.get(), operation.get(), left.get(),
                                             right.get(), result.get(), result.get(), wishes.get(),
                                             1, &best, &found));
        if (found == 0) check(CUBLAS_STATUS_NOT_SUPPORTED);
        check(cublasLtMatmul(handle_.get(), operation.get(), &factor, a.data, left.get(), b.data,
                             right.get(), &kept, c.data, result.get(), c.data, result.get(),
                             &best.algo, allocate_(best.workspaceSize).get(), best.workspaceSize,
                             nullptr));
    }

    Allocate allocate_;
    Owned<cublasLtHandle_t> handle_ = own<check>(cublasLtCreate, cublasLtDestroy);
};

}  // namespace

extern "C" [[gnu::visibility("default")]] const auto lexatlas_library =
    entry_of<CublasLt, StartedCublasLt, cublasLtGetProperty>;

}  // namespace lexatlas::cuda
