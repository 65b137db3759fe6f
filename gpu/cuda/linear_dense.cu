#include <map>

#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/linear_dense.hpp"

namespace lexatlas::cuda {
namespace {

/// P couples so many features at most, which holds an encoder's vector and the bias.
constexpr std::size_t widest_band = 1056;

/// One thread per entry of `part`: the features from `first` on, of which the last may be the
/// constant 1, times the root of the row's weight.
__global__ void widen_rows(DenseView<const float> rows, const float* weights, std::size_t first,
                           DoubleView part) {
    const std::size_t row = thread_number() / part.columns;
    const std::size_t feature = first + thread_number() % part.columns;
    if (row >= part.rows) return;
    part.data[thread_number()] =
        sqrtf(weights[row]) * double{feature < rows.columns ? *rows.at(row, feature) : 1};
}

/// One thread per entry of a = I + share * gram, and of a guess y at its inverse for which a y has
/// no eigenvalue above 1. A slightly heavier diagonal keeps P positive in single precision.
__global__ void start_inverse(const double* gram, std::size_t size, double share, double* a,
                              double* y) {
    const std::size_t at = thread_number();
    if (at >= size * size) return;
    const bool diagonal = at % (size + 1) == 0;
    a[at] = diagonal ? 1 + 1.0001 * share * gram[at] : share * gram[at];
    y[at] = diagonal ? 1 / (a[at] * static_cast<double>(size)) : 0;
}

/// One thread per entry.
template <class T>
__global__ void copy_entries(const double* from, std::size_t count, T* to) {
    if (thread_number() < count) to[thread_number()] = static_cast<T>(from[thread_number()]);
}

/// One warp per column.
__global__ void column_dots(DenseView<float> left, DenseView<float> right, double* dots) {
    if (warp_number() >= left.columns) return;
    double sum = 0;
    for (std::size_t row = lane_number(); row < left.rows; row += warp_size)
        sum += *left.at(row, warp_number()) * *right.at(row, warp_number());
    sum = warp_sum(sum);
    if (lane_number() == 0) dots[warp_number()] = sum;
}

/// Dense features are correlated, and often share a large mean with the bias. So P is a full
/// matrix for them, which whitens the rows.
class WhitenedFeatures final : public DenseFeatures {
public:
    WhitenedFeatures(Gpu& gpu, Libraries& libraries, const LinearTask& task)
        : gpu_(gpu),
          matrix_(resident(gpu, task.features.dense)),
          blas_(libraries.blas()),
          rows_{.data = matrix_->values().data(),
                .rows = matrix_->rows(),
                .columns = matrix_->width()},
          first_(task.features.sparse ? task.features.sparse->shape().width : 0),
          after_sparse_(task.features.sparse != nullptr) {
        const Array<float> weights(gpu, task.weights);
        for (const LinearColumn& column : task.columns) inverses_.try_emplace(column.cost);
        for (std::size_t first = 0; first <= rows_.columns; first += widest_band) {
            const Array<double> gram = gram_of(weights, first);
            for (auto& [cost, bands] : inverses_)
                bands.push_back(inverse(gram, band_from(first), cost));
        }
    }

    void forward(const Array<float>& block, Index width, const Array<float>& result,
                 bool rough) override {
        blas_.multiply({.a = rows_,
                        .b = own_rows(block, width).some_rows(0, rows_.columns),
                        .c = view_of(result, width),
                        .kept = after_sparse_ ? 1.0F : 0.0F},
                       rough ? Precision::tf32 : Precision::full);
    }

    void backward(const Array<float>& block, Index width, const Array<float>& result,
                  bool rough) override {
        blas_.multiply({.a = rows_.transposed(),
                        .b = view_of(block, width),
                        .c = own_rows(result, width).some_rows(0, rows_.columns)},
                       rough ? Precision::tf32 : Precision::full);
    }

    Buffer<double> precondition(std::span<const LinearColumn> columns, const Array<float>& gradient,
                                Index width, const Array<float>& scaled) override {
        for (std::size_t column = 0, count = 0; column < columns.size(); column += count) {
            const float cost = columns[column].cost;
            for (count = 1;
                 column + count < columns.size() && columns[column + count].cost == cost;)
                ++count;
            for (std::size_t first = 0; const Array<float>& band : inverses_.at(cost)) {
                const std::size_t size = band_from(first);
                const auto part = [&](const Array<float>& block) {
                    return own_rows(block, width)
                        .some_rows(first, size)
                        .some_columns(column, count);
                };
                blas_.multiply({.a = view_of(band, size), .b = part(gradient), .c = part(scaled)},
                               Precision::full);
                first += size;
            }
        }
        const Array<double> norms(gpu_, width);
        launch(gpu_, column_dots, warp_per(width), own_rows(gradient, width),
               own_rows(scaled, width), norms);
        return norms.download();
    }

private:
    template <class T>
    static DenseView<T> view_of(const Array<T>& block, std::size_t width) {
        return {.data = block.data(), .rows = block.size() / width, .columns = width};
    }
    /// With the bias's.
    [[nodiscard]] DenseView<float> own_rows(const Array<float>& block, Index width) const {
        return view_of(block, width).some_rows(first_, rows_.columns + 1);
    }
    [[nodiscard]] std::size_t band_from(std::size_t first) const {
        return std::min(widest_band, rows_.columns + 1 - first);
    }

    /// X' diag(weights) X for one band. In single precision it need not come out positive.
    Array<double> gram_of(const Array<float>& weights, std::size_t first) {
        const std::size_t size = band_from(first);
        Array<double> gram = zeros<double>(gpu_, size * size);
        const std::size_t height =
            std::clamp<std::size_t>(gpu_.free_memory() / 32 / size, 1, 1 << 15);
        const Array<double> wide(gpu_, std::min(height, rows_.rows) * size);
        for (std::size_t row = 0; row < rows_.rows; row += height) {
            const DoubleView part =
                view_of(wide, size).some_rows(0, std::min(height, rows_.rows - row));
            launch(gpu_, widen_rows, thread_per(part.rows * size), rows_.some_rows(row, part.rows),
                   weights.data() + row, first, part);
            blas_.multiply(
                {.a = part.transposed(), .b = part, .c = view_of(gram, size), .kept = 1});
        }
        return gram;
    }

    /// By Newton and Schulz's y = 2 y - y a y, which is over sooner than cuSOLVER would have
    /// loaded. The least eigenvalue of a y starts above 2^-24, and doubles until it is near 1.
    Array<float> inverse(const Array<double>& gram, std::size_t size, float cost) {
        const Array<double> a(gpu_, gram.size());
        const Array<double> ay(gpu_, gram.size());
        Array<double> y(gpu_, gram.size());
        Array<double> next(gpu_, gram.size());
        launch(gpu_, start_inverse, thread_per(a.size()), gram, size, tamed_share * cost, a, y);
        for (int round = 0; round < 28; ++round) {
            blas_.multiply({.a = view_of(a, size), .b = view_of(y, size), .c = view_of(ay, size)});
            launch(gpu_, copy_entries<double>, thread_per(y.size()), y, y.size(), next);
            blas_.multiply({.a = view_of(y, size),
                            .b = view_of(ay, size),
                            .c = view_of(next, size),
                            .factor = -1,
                            .kept = 2});
            std::swap(y, next);
        }
        Array<float> narrow(gpu_, y.size());
        launch(gpu_, copy_entries<float>, thread_per(y.size()), y, y.size(), narrow);
        return narrow;
    }

    Gpu& gpu_;
    SharedMatrix matrix_;
    CublasLt& blas_;
    DenseView<const float> rows_;
    std::size_t first_;  ///< Among all features.
    bool after_sparse_;
    std::map<float, std::vector<Array<float>>> inverses_;  ///< P, by cost and band.
};

}  // namespace

std::unique_ptr<DenseFeatures> dense_features_of(Gpu& gpu, Libraries& libraries,
                                                 const LinearTask& task) {
    if (!task.features.dense) return nullptr;
    return std::make_unique<WhitenedFeatures>(gpu, libraries, task);
}

}  // namespace lexatlas::cuda
