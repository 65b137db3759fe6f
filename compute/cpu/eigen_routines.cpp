// Compiled once for each instruction set, with Eigen in a namespace of its own each time. Nothing
// else that is inline may be left as a call here, since the linker would keep any one copy of it.
#include "compute/cpu/eigen_routines.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace lexatlas::cpu {
namespace {

template <int order, class T>
auto mapped(const DenseView<T>& view) {
    using Plain = Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Eigen::Dynamic, order>;
    using Map = Eigen::Map<std::conditional_t<std::is_const_v<T>, const Plain, Plain>,
                           Eigen::Unaligned, Eigen::OuterStride<>>;
    return Map(view.data, view.rows, view.columns,
               Eigen::OuterStride<>(order == Eigen::RowMajor ? view.row_step : view.column_step));
}

/// Calls `use` with the view as Eigen's kind of matrix for its order.
template <class T>
void with_map(const DenseView<T>& view, const auto& use) {
    view.by_rows() ? use(mapped<Eigen::RowMajor>(view)) : use(mapped<Eigen::ColMajor>(view));
}

template <class T>
void multiply(const DenseProduct<T>& given) {
    const DenseProduct<T> product = given.c.by_rows() ? given.transposed() : given;
    auto c = mapped<Eigen::ColMajor>(product.c);
    if (product.kept == 0) c.setZero();
    if (product.kept != 0 && product.kept != 1) c *= product.kept;
    with_map(product.a, [&](const auto& a) {
        with_map(product.b, [&](const auto& b) { c.noalias() += product.factor * a * b; });
    });
}

bool factor(const DenseView<double>& a) {
    auto upper = mapped<Eigen::ColMajor>(a.transposed());
    return Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>, Eigen::Upper>(upper).info() == Eigen::Success;
}

void divide(const DenseView<double>& x, const DenseView<double>& l, bool transpose) {
    const auto square = mapped<Eigen::RowMajor>(l);
    const auto lower = square.triangularView<Eigen::Lower>();
    with_map(x, [&](auto rows) {
        transpose ? lower.transpose().solveInPlace<Eigen::OnTheRight>(rows)
                  : lower.solveInPlace<Eigen::OnTheRight>(rows);
    });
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
