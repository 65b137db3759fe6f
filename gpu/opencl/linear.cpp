// The launches of gpu/common/linear.hpp.
#include "gpu/common/linear.hpp"

#include "gpu/opencl/gpu.hpp"

namespace lexatlas::gpu {

using namespace opencl;

void SparseProduct::multiply_and_add(const Array<float>& block, Index width,
                                     const Array<float>& result) {
    run(gpu_, "linear/multiply_pieces", item_per((pieces_.size() + matrix_->rows()) * width),
        *matrix_, matrix_->rows(), pieces_, pieces_.size(), piece_entries, block, width, result,
        partial_);
    run(gpu_, "linear/add_pieces", item_per(long_rows_.size() * width), long_rows_,
        long_rows_.size(), partial_, width, result);
}

BlockProduct product_by(Runtime& gpu, const SharedMatrix& matrix) {
    return SparseProduct::by(gpu, matrix);
}

void LinearData::sum_squares(const DeviceMatrix& postings) const {
    run(gpu, "linear/weighted_squares", item_per(postings.rows()), postings, postings.rows(),
        weights, squares);
}

template <class Kernel, class... Values>
std::vector<ColumnSums> LinearBlock::pass(const Array<float>& shape, const Kernel& kernel,
                                          const Values&... values) {
    const Groups groups{std::min({item_per(divide_up(shape.size(), 16)).count,
                                  partial_.size() / group_size, std::size_t{512}})};
    device_controls_.upload(controls_);
    run(gpu_, kernel, groups, shape.size(), width_, device_controls_, partial_, values...);
    run(gpu_, "linear/sum_columns", group_per(width_), partial_, groups.count * group_size, width_,
        totals_);
    return totals_.download<std::vector<ColumnSums>>();
}

std::vector<ColumnSums> LinearBlock::sign_costs() {
    return pass(slacks_, "linear/sign_costs", data_.classes, data_.weights, signed_costs_);
}

std::vector<ColumnSums> LinearBlock::move_rows() {
    return pass(slacks_, "linear/move_rows", signed_costs_, anchors_, slacks_, work_);
}

std::vector<ColumnSums> LinearBlock::move_weights() {
    return pass(weights_, "linear/move_weights", data_.squares, direction_, gradient_, weights_,
                scaled_);
}

std::vector<ColumnSums> LinearBlock::turn() {
    return pass(weights_, "linear/turn", weights_, scaled_, direction_);
}

std::vector<ColumnSums> LinearBlock::probe_line() {
    return pass(slacks_, "linear/probe_line", signed_costs_, anchors_, slacks_, work_);
}

void LinearBlock::keep_weights(const Array<std::uint64_t>& offsets, const Array<Index>& columns,
                               const Array<float>& values) {
    run(gpu_, "linear/keep_weights", item_per(data_.features), weights_, data_.features, width_,
        columns_.size(), data_.task.negligible, offsets, columns, values);
}

}  // namespace lexatlas::gpu
