#include <cublasLt.h>

#include <algorithm>
#include <bit>
#include <map>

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

/// To cuBLASLt, which is column-major and adds a bias only so, the product is y' = weights x'.
class HalfPlan {
public:
    HalfPlan(cublasLtHandle_t handle, const HalfProduct& product, const Half* bias)
        : handle_(handle),
          kept_(product.ending == Ending::add ? 1 : 0),
          weights_(columns_of(product.inputs, product.outputs)),
          x_(columns_of(product.inputs, product.rows)),
          y_(columns_of(product.outputs, product.rows)) {
        set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
        set(CUBLASLT_MATMUL_DESC_EPILOGUE,
            product.ending == Ending::gelu ? CUBLASLT_EPILOGUE_GELU_BIAS : CUBLASLT_EPILOGUE_BIAS);
        // The heuristic looks at its alignment.
        set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);

        const auto wishes =
            own<check>(cublasLtMatmulPreferenceCreate, cublasLtMatmulPreferenceDestroy);
        const auto wish = [&](cublasLtMatmulPreferenceAttributes_t what, auto value) {
            check(cublasLtMatmulPreferenceSetAttribute(wishes.get(), what, &value, sizeof value));
        };
        // These sums are short, and their parts must not be rounded to halves.
        wish(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{1} << 20);
        wish(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
             std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
        int found = 0;
        check(cublasLtMatmulAlgoGetHeuristic(handle, operation_.get(), weights_.get(), x_.get(),
                                             y_.get(), y_.get(), wishes.get(), 1, &best_, &found));
        if (found == 0) check(CUBLAS_STATUS_NOT_SUPPORTED);
    }

    void run(const Half* x, const Half* weights, const Half* bias, Half* y,
             const Allocate& allocate) {
        constexpr float factor = 1;
        set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
        check(cublasLtMatmul(handle_, operation_.get(), &factor, weights, weights_.get(), x,
                             x_.get(), &kept_, y, y_.get(), y, y_.get(), &best_.algo,
                             allocate(best_.workspaceSize).get(), best_.workspaceSize, nullptr));
    }

private:
    static Owned<cublasLtMatrixLayout_t> columns_of(std::size_t length, std::size_t count) {
        return own<check>(cublasLtMatrixLayoutCreate, cublasLtMatrixLayoutDestroy, CUDA_R_16F,
                          length, count, static_cast<std::int64_t>(length));
    }
    template <class T>
    void set(cublasLtMatmulDescAttributes_t what, T value) {
        check(cublasLtMatmulDescSetAttribute(operation_.get(), what,
                                             static_cast<const void*>(&value), sizeof(T)));
    }

    cublasLtHandle_t handle_;
    float kept_;
    Owned<cublasLtMatrixLayout_t> weights_;
    Owned<cublasLtMatrixLayout_t> x_;
    Owned<cublasLtMatrixLayout_t> y_;
    Owned<cublasLtMatmulDesc_t> operation_ = own<check>(
        cublasLtMatmulDescCreate, cublasLtMatmulDescDestroy, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulHeuristicResult_t best_{};
};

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
    void multiply(const HalfProduct& product, const Half* x, const Half* weights, const Half* bias,
                  Half* y) override {
        HalfPlan& plan = plans_.try_emplace(product, handle_.get(), product, bias).first->second;
        plan.run(x, weights, bias, y, allocate_);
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
    std::map<HalfProduct, HalfPlan> plans_;
};

}  // namespace

extern "C" [[gnu::visibility("default")]] const auto lexatlas_library =
    entry_of<CublasLt, StartedCublasLt, cublasLtGetProperty>;

}  // namespace lexatlas::cuda
