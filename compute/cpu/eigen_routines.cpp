// Compiled once for each instruction set, with Eigen in a namespace of its own each time. Nothing
// else that is inline may be left as a call here, since the linker would keep any one copy of it.
#include <Eigen/Cholesky>
#include <Eigen/Core>

#include "compute/cpu/blas.hpp"

// These are the kernels that Eigen's own BLAS calls. Its expressions come to the same, and take
// four times as long to compile.

namespace lexatlas::cpu {
namespace {

namespace kernels = Eigen::internal;
using Eigen::ColMajor;
using Eigen::Dynamic;
using Eigen::RowMajor;
using Size = Eigen::Index;

template <int order, class T>
Size leading(const DenseView<T>& view) {
    return order == RowMajor ? view.row_step : view.column_step;
}

template <int order, class T>
using Blocking = kernels::gemm_blocking_space<order, T, T, Dynamic, Dynamic, Dynamic>;

/// c += factor * a b, for a column-major c.
template <int left, int right, class T>
void add_product(const DenseProduct<T>& product) {
    const auto& [a, b, c, factor, kept] = product;
    if (c.columns == 1 && b.row_step == 1) {
        using Matrix = kernels::const_blas_data_mapper<T, Size, left>;
        using Vector =
            kernels::const_blas_data_mapper<T, Size, left == RowMajor ? ColMajor : RowMajor>;
        kernels::general_matrix_vector_product<Size, T, Matrix, left, false, T, Vector, false>::run(
            a.rows, a.columns, Matrix(a.data, leading<left>(a)), Vector(b.data, 1), c.data, 1,
            factor);
        return;
    }
    Blocking<ColMajor, T> blocking(c.rows, c.columns, a.columns, 1, true);
    kernels::general_matrix_matrix_product<Size, T, left, false, T, right, false, ColMajor, 1>::run(
        c.rows, c.columns, a.columns, a.data, leading<left>(a), b.data, leading<right>(b), c.data,
        1, c.column_step, factor, blocking, nullptr);
}

template <class T>
void multiply(const DenseProduct<T>& given) {
    const DenseProduct<T> product = given.c.row_step == 1 ? given : given.transposed();
    const auto& [a, b, c, factor, kept] = product;
    for (std::size_t j = 0; kept != 1 && j < c.columns; ++j) {
        Eigen::Map<Eigen::Vector<T, Dynamic>> column(c.at(0, j), c.rows);
        if (kept == 0) column.setZero();
        if (kept != 0) column *= kept;
    }
    if (c.rows == 0 || c.columns == 0 || a.columns == 0) return;
    if (a.by_rows()) {
        (b.by_rows() ? add_product<RowMajor, RowMajor, T>
                     : add_product<RowMajor, ColMajor, T>)(product);
    } else {
        (b.by_rows() ? add_product<ColMajor, RowMajor, T>
                     : add_product<ColMajor, ColMajor, T>)(product);
    }
}

bool factor(const DenseView<double>& a) {
    using Square = Eigen::Matrix<double, Dynamic, Dynamic, RowMajor>;
    Eigen::Map<Square, 0, Eigen::OuterStride<>> square(a.data, a.rows, a.rows, a.row_step);
    return kernels::llt_inplace<double, Eigen::Lower>::unblocked(square) < 0;
}

/// The transpose of a row-major lower triangle is a column-major upper one.
template <int order, bool transpose>
void divide_in_order(const DenseView<double>& x, const DenseView<double>& l) {
    Blocking<order, double> blocking(x.rows, x.columns, l.rows, 1, false);
    kernels::triangular_solve_matrix<
        double, Size, Eigen::OnTheRight, transpose ? Eigen::Upper : Eigen::Lower, false,
        transpose ? ColMajor : RowMajor, order, 1>::run(l.rows, x.rows, l.data, l.row_step, x.data,
                                                        1, leading<order>(x), blocking);
}

void divide(const DenseView<double>& x, const DenseView<double>& l, bool transpose) {
    if (x.by_rows()) {
        (transpose ? divide_in_order<RowMajor, true> : divide_in_order<RowMajor, false>)(x, l);
    } else {
        (transpose ? divide_in_order<ColMajor, true> : divide_in_order<ColMajor, false>)(x, l);
    }
}

}  // namespace

const EigenRoutines LEXATLAS_ROUTINES{
    .version = EIGEN_MAKESTRING(EIGEN_WORLD_VERSION) "." EIGEN_MAKESTRING(
        EIGEN_MAJOR_VERSION) "." EIGEN_MAKESTRING(EIGEN_MINOR_VERSION),
    .multiply_floats = multiply<float>,
    .multiply_doubles = multiply<double>,
    .factor = factor,
    .divide = divide};

}  // namespace lexatlas::cpu
