#include "svm/lp/design.hpp"

#include "core/parallel.hpp"

namespace lexatlas {

Design::Design(const Rows& rows, Device& device)
    : host_(rows->host()), held_(device.features().hold(rows)), ops_(device.dense()) {
    const std::span<const float> values = host_.values();
    if (!host_.dense() || 2 * sizeof(double) * values.size() > device.free_memory()) return;
    Buffer<double> wide(values.size());
    parallel_for(wide.size(), [&](std::size_t at) { wide[at] = values[at]; });
    dense_ = ops_.make(host_.rows(), width(), wide);
}

std::vector<double> Design::on_device(std::span<const double> row, const DoubleView& matrix) const {
    const DoubleMatrix result = ops_.make(1, matrix.columns, {});
    ops_.multiply({.a = ops_.make(1, row.size(), row), .b = matrix, .c = result});
    return ops_.read(result);
}

std::vector<double> Design::times(std::span<const double> weights) const {
    if (dense_.memory) return on_device(weights, dense_.transposed());
    std::vector<double> result(rows());
    for (std::size_t i = 0; i < rows(); ++i) {
        const SparseRow row = host_.row(i);
        for (std::size_t k = 0; k < row.size(); ++k)
            result[i] += row.values[k] * weights[row.columns[k]];
    }
    return result;
}

std::vector<double> Design::sum_of_rows(std::span<const double> factors) const {
    if (dense_.memory) return on_device(factors, dense_);
    std::vector<double> result(width());
    for (std::size_t i = 0; i < rows(); ++i) {
        const SparseRow row = host_.row(i);
        for (std::size_t k = 0; k < row.size(); ++k)
            result[row.columns[k]] += row.values[k] * factors[i];
    }
    return result;
}

}  // namespace lexatlas
