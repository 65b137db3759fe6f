#include "gpu/cuda/dense.hpp"

#include <algorithm>

#include "gpu/cuda/launch.cuh"

namespace lexatlas::cuda {
namespace {

/// One warp per row.
__global__ void scatter_rows(MatrixView x, std::size_t first, const double* weights,
                             DoubleView to) {
    const std::size_t row = warp_number();
    if (row >= to.rows) return;
    const std::uint64_t start = x.offsets[first + row];
    for (auto at = start + lane_number(); at < x.offsets[first + row + 1]; at += warp_size)
        *to.at(row, x.column(start, at)) = sqrt(weights[first + row]) * x.values[at];
}

__global__ void change_diagonal_entries(DoubleView a, double factor, const double* values,
                                        std::size_t count) {
    if (const std::size_t i = thread_number(); i < count)
        *a.at(i, i) = *a.at(i, i) * factor + values[i];
}

/// One warp per row.
__global__ void sum_row_squares(DoubleView a, double* squares) {
    const std::size_t row = warp_number();
    if (row >= a.rows) return;
    double sum = 0;
    for (std::size_t column = lane_number(); column < a.columns; column += warp_size)
        sum += *a.at(row, column) * *a.at(row, column);
    sum = warp_sum(sum);
    if (lane_number() == 0) squares[row] = sum;
}

class CudaDenseOps final : public DenseOps {
public:
    CudaDenseOps(Gpu& gpu, Libraries& libraries) : gpu_(gpu), libraries_(libraries) {}

    DoubleMatrix make(std::size_t rows, std::size_t columns,
                      std::span<const double> values) override {
        const auto memory = std::make_shared<Array<double>>(
            values.empty() ? zeros<double>(gpu_, rows * columns) : Array<double>(gpu_, values));
        return {{.data = memory->data(), .rows = rows, .columns = columns}, memory};
    }
    std::vector<double> read(const DoubleMatrix& matrix) override {
        return static_cast<const Array<double>*>(matrix.memory.get())
            ->download<std::vector<double>>();
    }

    void multiply(const DenseProduct<double>& product) override {
        libraries_.blas().multiply(product);
    }
    void add_square(const DoubleView& a, const DoubleView& c) override {
        libraries_.solver().add_square(a, c);
    }

    void add_gram(const Rows& x, std::span<const double> weights, const DoubleView& c) override {
        const SharedMatrix matrix = resident(gpu_, x);
        const Array<double> row_weights(gpu_, weights);
        const std::size_t chunk =
            std::min<std::size_t>(gpu_.free_memory() / 2, 30 << 20) / (sizeof(double) * c.rows) + 1;
        for (std::size_t first = 0; first < weights.size(); first += chunk) {
            const DoubleMatrix part = make(std::min(chunk, weights.size() - first), c.rows, {});
            launch(scatter_rows, warp_per(part.rows), matrix->view(), first, row_weights.data(),
                   static_cast<const DoubleView&>(part));
            add_square(part.transposed(), c);
        }
    }

    void change_diagonal(const DoubleView& a, double factor,
                         std::span<const double> values) override {
        const Array<double> added(gpu_, values);
        launch(change_diagonal_entries, thread_per(added.size()), a, factor, added.data(),
               added.size());
    }
    bool factor(const DoubleView& a) override {
        const Array<int> failed(gpu_, 1);
        libraries_.solver().factor(a, failed.data());
        return failed.at(0) == 0;
    }
    void divide(const DoubleView& x, const DoubleView& l, bool transpose) override {
        libraries_.solver().divide(x, l, transpose);
    }
    std::vector<double> row_squares(const DoubleView& a) override {
        const Array<double> squares(gpu_, a.rows);
        launch(sum_row_squares, warp_per(a.rows), a, squares.data());
        return squares.download<std::vector<double>>();
    }

private:
    Gpu& gpu_;
    Libraries& libraries_;
};

}  // namespace

std::unique_ptr<DenseOps> make_dense_ops(Gpu& gpu, Libraries& libraries) {
    return std::make_unique<CudaDenseOps>(gpu, libraries);
}

}  // namespace lexatlas::cuda
