#include <cuda_runtime.h>
#include <cusparse.h>

#include <algorithm>
#include <span>
#include <vector>

#include "gpu/cuda/libraries/handles.hpp"

namespace lexatlas::cuda {
namespace {

void check(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS)
        throw DeviceError(std::string("cuSPARSE failed: ") + cusparseGetErrorString(status));
}

void copy(void* to, const void* from, std::size_t bytes) {
    if (const cudaError_t status = cudaMemcpy(to, from, bytes, cudaMemcpyDefault))
        throw DeviceError(std::string("CUDA failed: ") + cudaGetErrorString(status));
}

template <class T>
std::vector<T> download(const T* numbers, std::size_t count) {
    std::vector<T> host(count);
    copy(host.data(), numbers, count * sizeof(T));
    return host;
}

/// cuSPARSE wants offsets as wide as the columns, which are signed and of 32 bits.
constexpr std::size_t most_entries = INT32_MAX - (1 << 20);

/// Consecutive rows with no more entries than that.
struct Slab {
    Slab(const Csr& matrix, std::span<const std::uint64_t> starts, const Allocate& allocate)
        : rows(static_cast<int>(starts.size() - 1)),
          entries(static_cast<int>(starts.back() - starts.front())),
          offsets(std::static_pointer_cast<int>(allocate(starts.size() * sizeof(int)))),
          columns(reinterpret_cast<int*>(const_cast<std::uint32_t*>(matrix.columns)) + starts[0]),
          values(const_cast<float*>(matrix.values) + starts[0]) {
        if (starts.back() - starts.front() > most_entries ||
            std::max(matrix.rows, matrix.width) > most_entries)
            throw DeviceError(
                "the matrix has over 2^31 entries; raise --min-df or use --device cpu");
        std::vector<int> narrow(starts.size());
        std::ranges::transform(starts, narrow.begin(), [&](auto at) { return at - starts[0]; });
        copy(offsets.get(), narrow.data(), narrow.size() * sizeof(int));
    }

    int rows;
    int entries;
    std::shared_ptr<int> offsets;
    int* columns;
    float* values;
};

Owned<cusparseDnMatDescr_t> describe(DenseView<const float> view) {
    return own<check>(cusparseCreateDnMat, cusparseDestroyDnMat,
                      static_cast<std::int64_t>(view.rows), static_cast<std::int64_t>(view.columns),
                      leading_step(view), const_cast<float*>(view.data), CUDA_R_32F,
                      view.by_rows() ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
}

cusparseSpMMAlg_t algorithm_for(cusparseHandle_t handle) {
    // Two are documented as repeatable, but the one for CSR is so only from CUDA 13.1 on.
    int version = 0;
    check(cusparseGetVersion(handle, &version));
    return version >= 12700 ? CUSPARSE_SPMM_CSR_ALG3 : CUSPARSE_SPMM_COO_ALG2;
}

class SlabbedFactor final : public SparseFactor {
public:
    SlabbedFactor(const Csr& matrix, cusparseHandle_t handle, Allocate allocate)
        : handle_(handle), allocate_(std::move(allocate)), algorithm_(algorithm_for(handle)) {
        const std::vector<std::uint64_t> offsets = download(matrix.offsets, matrix.rows + 1);
        for (auto first = offsets.begin(); first + 1 != offsets.end();) {
            const auto end = std::upper_bound(first + 2, offsets.end(), *first + most_entries);
            add_part(Slab(matrix, {first, end}, allocate_),
                     static_cast<std::int64_t>(matrix.width));
            first = end - 1;
        }
    }

    void multiply(DenseView<const float> block, DenseView<float> result, float kept) override {
        if (result.columns == 0) return;
        const float one = 1;
        const auto right = describe(block);
        for (std::size_t first = 0; const Part& part : parts_) {
            const auto product = describe(result.some_rows(first, part.slab.rows));
            const auto call = [&](auto function, auto last) {
                check(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE,
                               CUSPARSE_OPERATION_NON_TRANSPOSE, &one, part.matrix.get(),
                               right.get(), &kept, product.get(), CUDA_R_32F, algorithm_, last));
            };
            std::size_t bytes = 0;
            call(cusparseSpMM_bufferSize, &bytes);
            if (bytes > room_) workspace_ = allocate_(room_ = bytes);
            call(cusparseSpMM, workspace_.get());
            first += part.slab.rows;
        }
    }

private:
    struct Part {
        Slab slab;
        std::shared_ptr<int> row_numbers{};  ///< Of each entry, for COO.
        Owned<cusparseSpMatDescr_t> matrix{};
    };

    void add_part(const Slab& slab, std::int64_t width) {
        Part& part = parts_.emplace_back(Part{.slab = slab});
        if (algorithm_ != CUSPARSE_SPMM_COO_ALG2) {
            part.matrix =
                own<check>(cusparseCreateCsr, cusparseDestroySpMat, slab.rows, width, slab.entries,
                           slab.offsets.get(), slab.columns, slab.values, CUSPARSE_INDEX_32I,
                           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
            return;
        }
        part.row_numbers = std::static_pointer_cast<int>(allocate_(slab.entries * sizeof(int)));
        check(cusparseXcsr2coo(handle_, slab.offsets.get(), slab.entries, slab.rows,
                               part.row_numbers.get(), CUSPARSE_INDEX_BASE_ZERO));
        part.matrix = own<check>(cusparseCreateCoo, cusparseDestroySpMat, slab.rows, width,
                                 slab.entries, part.row_numbers.get(), slab.columns, slab.values,
                                 CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    }

    cusparseHandle_t handle_;
    Allocate allocate_;
    cusparseSpMMAlg_t algorithm_;
    std::vector<Part> parts_;
    std::shared_ptr<void> workspace_;
    std::size_t room_ = 0;
};

class StartedCusparse final : public Cusparse {
public:
    explicit StartedCusparse(Allocate allocate) : allocate_(std::move(allocate)) {}

    std::unique_ptr<SparseFactor> prepare(const Csr& matrix) override {
        return std::make_unique<SlabbedFactor>(matrix, handle_.get(), allocate_);
    }

    void transpose(const Csr& matrix, std::uint64_t* offsets, std::uint32_t* rows,
                   float* values) override {
        const Slab slab(matrix, download(matrix.offsets, matrix.rows + 1), allocate_);
        std::vector<std::uint64_t> starts(matrix.width + 1);
        if (slab.entries > 0) {
            int* narrow = reinterpret_cast<int*>(offsets);
            const auto call = [&](auto function, auto last) {
                check(function(handle_.get(), slab.rows, static_cast<int>(matrix.width),
                               slab.entries, slab.values, slab.offsets.get(), slab.columns, values,
                               narrow, reinterpret_cast<int*>(rows), CUDA_R_32F,
                               CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO,
                               CUSPARSE_CSR2CSC_ALG1, last));
            };
            std::size_t bytes = 0;
            call(cusparseCsr2cscEx2_bufferSize, &bytes);
            call(cusparseCsr2cscEx2, allocate_(bytes).get());
            std::ranges::copy(download(narrow, starts.size()), starts.begin());
        }
        copy(offsets, starts.data(), starts.size() * sizeof(std::uint64_t));
    }

private:
    Allocate allocate_;
    Owned<cusparseHandle_t> handle_ = own<check>(cusparseCreate, cusparseDestroy);
};

}  // namespace

extern "C" [[gnu::visibility("default")]] const auto lexatlas_library =
    entry_of<Cusparse, StartedCusparse, cusparseGetProperty>;

}  // namespace lexatlas::cuda
