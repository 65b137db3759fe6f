#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "compute/ops/dense_view.hpp"

// NVIDIA's libraries, as the CUDA module sees them. Each is behind a small module of its own, so
// that a job loads only those that it uses. All pointers are the GPU's, all work goes to the
// default stream of the calling thread's GPU, and a failure is a `DeviceError`.

namespace lexatlas::cuda {

/// Takes so many bytes from the GPU's budget, until the last owner lets go.
using Allocate = std::function<std::shared_ptr<void>(std::size_t)>;

/// A sparse matrix, by rows.
struct Csr {
    std::size_t rows;
    std::size_t width;
    const std::uint64_t* offsets;  ///< They need not start at 0.
    const std::uint32_t* columns;
    const float* values;
};

/// A sparse matrix that is ready to multiply dense blocks. Its arrays must outlive it.
class SparseFactor {
public:
    virtual ~SparseFactor() = default;

    /// result = matrix * block + kept * result. Both are row-major, or neither is.
    virtual void multiply(DenseView<const float> block, DenseView<float> result, float kept) = 0;
};

class Cusparse {
public:
    static constexpr const char* name = "cuSPARSE";
    static constexpr const char* module = "cuda_sparse";

    virtual ~Cusparse() = default;

    /// Of any number of entries. Its products have the same bits each time.
    virtual std::unique_ptr<SparseFactor> prepare(const Csr& matrix) = 0;
    /// Of up to 2^31 entries. It writes width + 1 offsets, and each column's rows in order.
    virtual void transpose(const Csr& matrix, std::uint64_t* offsets, std::uint32_t* rows,
                           float* values) = 0;
};

enum class Precision : std::uint8_t {
    full,
    tf32  ///< Factors are rounded to 11 bits, for the tensor cores. Sums are not.
};

/// The bits of a half-precision number.
enum class Half : std::uint16_t {};

/// What becomes of z = x weights' + bias.
enum class Ending : std::uint8_t {
    store,  ///< y = z
    gelu,   ///< y = gelu(z), in its approximation by tanh.
    add     ///< y += z
};

struct HalfProduct {
    std::size_t rows;
    std::size_t inputs;   ///< A multiple of 8.
    std::size_t outputs;  ///< Likewise.
    Ending ending;

    auto operator<=>(const HalfProduct&) const = default;
};

/// Its sums are repeatable.
class CublasLt {
public:
    static constexpr const char* name = "cuBLASLt";
    static constexpr const char* module = "cuda_blas";

    virtual ~CublasLt() = default;

    virtual void multiply(const DenseProduct<float>& product, Precision precision) = 0;
    virtual void multiply(const DenseProduct<double>& product) = 0;
    /// With sums in floats. The matrices are row-major and whole, the weights are outputs x inputs,
    /// and each array is aligned to 256 bytes. It keeps a plan for every `product` that it sees.
    virtual void multiply(const HalfProduct& product, const Half* x, const Half* weights,
                          const Half* bias, Half* y) = 0;
};

/// With the triangular routines of cuBLAS. Square matrices are row-major, and only their lower
/// triangles are read.
class Cusolver {
public:
    static constexpr const char* name = "cuSOLVER";
    static constexpr const char* module = "cuda_solver";

    virtual ~Cusolver() = default;

    /// The lower triangle of c += a a'.
    virtual void add_square(DenseView<const double> a, DenseView<double> c) = 0;
    /// Replaces a by l, where a = l l'. `failed` is set to 0 unless there is none.
    virtual void factor(DenseView<double> a, int* failed) = 0;
    /// x = x inverse(l), where l is a lower triangle or the transpose of one.
    virtual void divide(DenseView<double> x, DenseView<const double> l, bool transpose) = 0;
};

/// What each module exports as `lexatlas_library`.
template <class Library>
struct LibraryEntry {
    /// Its major or minor version or its patch level, for 0, 1 and 2.
    int (*version)(int part);
    /// On the calling thread's GPU. It does not allocate yet, so any thread may do this.
    std::unique_ptr<Library> (*start)(Allocate allocate);
};

}  // namespace lexatlas::cuda
