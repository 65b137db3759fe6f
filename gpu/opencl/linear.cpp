#include "gpu/opencl/linear.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "gpu/common/linear_descent.hpp"
#include "gpu/opencl/gpu.hpp"

namespace lexatlas::opencl {
namespace {

constexpr std::size_t widest_block = 128;
constexpr std::size_t most_pass_groups = 512;

using Sums = std::array<double, 4>;

/// Multiplies a sparse matrix by dense blocks, the same to the bit each time. Rows are cut into
/// pieces, so that a common term leaves no item working alone.
class SparseProduct {
public:
    SparseProduct(Gpu& gpu, const SparseMatrix& host) : gpu_(gpu), matrix_(gpu, host) {
        constexpr std::size_t piece_entries = 512;
        Buffer<std::uint64_t> cuts;
        Buffer<std::uint64_t> first_pieces{0};
        for (std::size_t row = 0; row < host.rows(); ++row) {
            for (auto at = host.offsets[row]; at < host.offsets[row + 1]; at += piece_entries)
                cuts.push_back(at);
            first_pieces.push_back(cuts.size());
        }
        cuts.push_back(host.nonzeros());
        cuts_ = {gpu, cuts};
        first_pieces_ = {gpu, first_pieces};
    }

    [[nodiscard]] std::size_t rows() const { return matrix_.rows(); }
    [[nodiscard]] std::size_t pieces() const { return cuts_.size() - 1; }

    /// `scratch` holds a row of the block for each piece.
    void multiply(const Array<float>& block, Index width, const Array<float>& scratch,
                  const Array<float>& result) const {
        gpu_.run("linear/multiply_pieces", item_per(pieces() * width), cuts_, pieces(), matrix_,
                 block, width, scratch);
        gpu_.run("linear/add_pieces", item_per(rows() * width), first_pieces_, rows(), scratch,
                 width, result);
    }

private:
    Gpu& gpu_;
    DeviceMatrix matrix_;
    Array<std::uint64_t> cuts_;
    Array<std::uint64_t> first_pieces_;
};

SparseMatrix with_ones(const SparseMatrix& rows) {
    SparseMatrix extended{.width = rows.width + 1,
                          .offsets = rows.offsets,
                          .columns = Buffer<Index>(rows.nonzeros() + rows.rows()),
                          .values = Buffer<float>(rows.nonzeros() + rows.rows())};
    parallel_for(rows.rows(), [&](std::size_t r) {
        const std::size_t first = rows.offsets[r] + r;
        *std::ranges::copy(rows.row(r).columns, &extended.columns[first]).out = rows.width;
        *std::ranges::copy(rows.row(r).values, &extended.values[first]).out = 1;
        extended.offsets[r + 1] += r + 1;
    });
    return extended;
}

std::vector<float> weighted_squares(const SparseMatrix& postings, std::span<const float> weights) {
    std::vector<float> squares(postings.rows());
    parallel_for(postings.rows(), [&](std::size_t feature) {
        const auto [rows, values] = postings.row(feature);
        for (std::size_t i = 0; i < rows.size(); ++i)
            squares[feature] += weights[rows[i]] * values[i] * values[i];
    });
    return squares;
}

/// What all columns of a task share.
struct Examples {
    SparseProduct forward;   ///< By the rows, extended by a constant 1.
    SparseProduct backward;  ///< By their transpose.
    DeviceMatrix classes;
    Array<float> weights;
    Array<float> squares;  ///< Per feature, for the preconditioner.

    [[nodiscard]] std::size_t pieces() const {
        return std::max(forward.pieces(), backward.pieces());
    }
    [[nodiscard]] std::size_t height() const { return std::max(forward.rows(), backward.rows()); }
};

Examples upload_examples(Gpu& gpu, const LinearTask& task) {
    const SparseMatrix rows = with_ones(task.features.sparse->host().sparse());
    const SparseMatrix postings = transpose(rows);
    return {.forward = {gpu, rows},
            .backward = {gpu, postings},
            .classes = {gpu, *task.classes},
            .weights = {gpu, task.weights},
            .squares = {gpu, weighted_squares(postings, task.weights)}};
}

/// Some columns of a task, padded to a power of two, with the passes that `descend` asks for.
class Block {
public:
    Block(Gpu& gpu, const Examples& examples, const LinearTask& task,
          std::span<const LinearColumn> columns)
        : gpu_(gpu),
          examples_(examples),
          task_(task),
          width_(std::bit_ceil(columns.size())),
          count_(columns.size()),
          controls_(controls_for(columns, width_)),
          device_controls_(gpu, width_),
          partial_(gpu, groups_for(examples.height() * width_).count * group_size),
          totals_(gpu, width_),
          scratch_(gpu, examples.pieces() * width_),
          signed_costs_(gpu, examples.forward.rows() * width_),
          anchors_(zeros<float>(gpu, task.loss == Loss::hinge ? signed_costs_.size() : 0)),
          slacks_(gpu, signed_costs_.size()),
          work_(gpu, signed_costs_.size()),
          weights_(zeros<float>(gpu, examples.backward.rows() * width_)),
          directions_(zeros<float>(gpu, weights_.size())),
          gradients_(zeros<float>(gpu, weights_.size())),
          pulls_(gpu, weights_.size()) {}

    void solve(LinearFit& fit) {
        aim_at_best_bias();
        descend(*this, controls_, count_, task_, fit);
        const std::size_t features = examples_.backward.rows();
        const auto keep = [&](const auto& offsets, const auto& columns, const auto& values) {
            gpu_.run("linear/keep_weights", item_per(features), weights_, features, width_, count_,
                     task_.negligible, offsets, columns, values);
        };
        fit.blocks.push_back(collect_rows(gpu_, features, count_, keep).download());
    }

    std::vector<Sums> move_rows() {
        return pass("linear/move_rows", slacks_, signed_costs_, anchors_, slacks_, work_);
    }

    std::vector<Sums> move_weights() {
        examples_.backward.multiply(work_, width_, scratch_, pulls_);
        return pass("linear/move_weights", weights_, examples_.squares, directions_, pulls_,
                    weights_, gradients_);
    }

    std::vector<Sums> turn() {
        auto lines =
            pass("linear/turn", weights_, examples_.squares, weights_, gradients_, directions_);
        examples_.forward.multiply(directions_, width_, scratch_, work_);
        return lines;
    }

    std::vector<Sums> probe_line() {
        return pass("linear/probe_line", slacks_, signed_costs_, anchors_, slacks_, work_);
    }

private:
    static Groups groups_for(std::size_t cells) {
        return {std::min(item_per(divide_up(cells, 16)).count, most_pass_groups)};
    }

    /// Runs a kernel over the cells of a block like `shape`, and returns its sums per column.
    template <class... Values>
    std::vector<Sums> pass(const std::string& name, const Array<float>& shape,
                           const Values&... values) {
        const Groups groups = groups_for(shape.size());
        device_controls_.upload(controls_);
        gpu_.run(name, groups, shape.size(), width_, device_controls_, partial_, values...);
        gpu_.run("linear/sum_columns", group_per(width_), partial_, groups.count * group_size,
                 width_, totals_);
        return totals_.download<std::vector<Sums>>();
    }

    /// The first step moves the bias alone, to where most rows of a small class's column have
    /// almost no loss.
    void aim_at_best_bias() {
        const std::vector<Sums> costs =
            pass("linear/sign_costs", slacks_, examples_.classes, examples_.weights, signed_costs_);
        for (std::size_t k = 0; k < width_; ++k)
            controls_[k].distance = static_cast<float>(costs[k][0] / (costs[k][1] + 0.5));
        directions_.upload(std::vector<float>(width_, 1), directions_.size() - width_);
        work_.fill(1);
        slacks_.fill(1);
    }

    Gpu& gpu_;
    const Examples& examples_;
    const LinearTask& task_;
    Index width_;
    std::size_t count_;
    std::vector<ColumnControl> controls_;
    Array<ColumnControl> device_controls_;
    Array<Sums> partial_;
    Array<Sums> totals_;
    Array<float> scratch_;
    // Rows x width.
    Array<float> signed_costs_;
    Array<float> anchors_;
    Array<float> slacks_;
    Array<float> work_;
    // Features x width.
    Array<float> weights_;
    Array<float> directions_;
    Array<float> gradients_;
    Array<float> pulls_;
};

}  // namespace

LinearFit fit_linear(Gpu& gpu, const LinearTask& task) {
    if (task.features.dense) throw DeviceError("dense rows need --device cpu");
    gpu.prepare("linear");
    const Examples examples = upload_examples(gpu, task);
    // The blocks, the sparse result and the partial sums.
    const std::size_t column_bytes =
        sizeof(float) * (4 * examples.forward.rows() + 6 * examples.backward.rows() +
                         examples.pieces() + examples.height() + 4096);
    const std::size_t width =
        std::clamp<std::size_t>(std::bit_floor(gpu.free_memory() / column_bytes), 1, widest_block);
    LinearFit fit;
    for (std::span columns = task.columns; !columns.empty();) {
        const std::size_t count = std::min(width, columns.size());
        Block(gpu, examples, task, columns.first(count)).solve(fit);
        columns = columns.subspan(count);
    }
    return fit;
}

}  // namespace lexatlas::opencl
