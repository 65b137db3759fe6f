#include "gpu/opencl/dense.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "core/error.hpp"
#include "gpu/opencl/gpu.hpp"

namespace lexatlas::opencl {
namespace {

class OpenclDenseOps final : public DenseOps {
public:
    OpenclDenseOps(Gpu& gpu, DenseMemory& memory) : gpu_(gpu), memory_(memory) {}

    DoubleMatrix make(std::size_t rows, std::size_t columns,
                      std::span<const double> values) override {
        return memory_.make(rows, columns, values);
    }

    std::vector<double> read(const DoubleMatrix& matrix) override {
        return memory_.locate(matrix).array->download<std::vector<double>>();
    }

    void add_products(double factor, const DoubleView& a, const DoubleView& b, const DoubleView& c,
                      bool lower) override {
        if (a.columns == 0) return;
        if (a.rows <= 2 && b.column_step == 1) {
            gpu_.run("dense/multiply_rows", group_per(c.rows * c.columns), factor,
                     memory_.locate(a), memory_.locate(b), memory_.locate(c));
        } else {
            gpu_.run("dense/multiply_tiles",
                     group_per(divide_up(c.rows, tile) * divide_up(c.columns, tile)), factor,
                     memory_.locate(a), memory_.locate(b), memory_.locate(c),
                     static_cast<Index>(lower));
        }
    }

    void add_gram(const Rows& x, std::span<const double> weights, const DoubleView& c) override {
        if (c.rows == 0) return;
        const SharedMatrix matrix = resident(gpu_, x);
        const Array<double> row_weights(gpu_, weights);
        const std::size_t room = std::min(gpu_.free_memory() / 2, std::size_t{30} << 20);
        const std::size_t chunk = std::max<std::size_t>(room / sizeof(double) / c.rows, 1);
        for (std::size_t first = 0; first < weights.size(); first += chunk) {
            const DoubleMatrix part = make(std::min(chunk, weights.size() - first), c.rows, {});
            gpu_.run("dense/scatter_rows", team_per(part.rows), *matrix, first, row_weights,
                     memory_.locate(part));
            add_products(1, part.transposed(), part.transposed(), c, true);
        }
    }

    void change_diagonal(const DoubleView& a, double factor,
                         std::span<const double> values) override {
        gpu_.run("dense/change_diagonal", item_per(values.size()), memory_.locate(a), factor,
                 Array<double>(gpu_, values), values.size());
    }

    void factor_tile(const DoubleView& a) override {
        gpu_.run("dense/factor_tile", group_per(1), memory_.locate(a));
    }

    void solve_tile(const DoubleView& l, const DoubleView& x) override {
        gpu_.run("dense/solve_tile", item_per(x.rows), memory_.locate(l), memory_.locate(x));
    }

    std::vector<double> row_squares(const DoubleView& a) override {
        const Array<double> squares(gpu_, a.rows);
        gpu_.run("dense/row_squares", group_per(a.rows), memory_.locate(a), squares);
        return squares.download<std::vector<double>>();
    }

private:
    Gpu& gpu_;
    DenseMemory& memory_;
};

}  // namespace

DoubleMatrix DenseMemory::make(std::size_t rows, std::size_t columns,
                               std::span<const double> values) {
    Array<double> array =
        values.empty() ? zeros<double>(gpu_, rows * columns) : Array<double>(gpu_, values);
    const std::size_t bytes = (array.size() + 1) * sizeof(double);
    void* range =
        mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range == MAP_FAILED) throw DeviceError("out of address space; raise ulimit -v");
    const std::shared_ptr<double> data(static_cast<double*>(range), [this, bytes](double* first) {
        arrays_.erase(first);
        munmap(first, bytes);
    });
    arrays_.emplace(data.get(), std::move(array));
    return {{.data = data.get(), .rows = rows, .columns = columns, .row_step = columns}, data};
}

LocatedView DenseMemory::locate(const DoubleView& view) const {
    LocatedView located{.array = &nothing_,
                        .place = {.first = 0,
                                  .rows = view.rows,
                                  .columns = view.columns,
                                  .row_step = view.row_step,
                                  .column_step = view.column_step}};
    if (view.rows == 0 || view.columns == 0) return located;
    const auto& [start, array] = *arrays_.lower_bound(view.data);
    located.array = &array;
    located.place.first = view.data - start;
    return located;
}

std::unique_ptr<DenseOps> make_dense_ops(Gpu& gpu, DenseMemory& memory) {
    return std::make_unique<OpenclDenseOps>(gpu, memory);
}

}  // namespace lexatlas::opencl
