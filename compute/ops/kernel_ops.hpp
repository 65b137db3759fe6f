#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "compute/ops/dense_view.hpp"
#include "compute/ops/role.hpp"
#include "compute/ops/rows.hpp"

namespace lexatlas {

/// In the order of LIBSVM's -t.
enum class KernelType : std::uint8_t { linear, polynomial, rbf, sigmoid, precomputed };

constexpr auto names_of(KernelType /*type*/) {
    return std::to_array<std::string_view>(
        {"linear", "polynomial", "rbf", "sigmoid", "precomputed"});
}

/// A kernel is a function of one number m per pair of rows, which a `KernelTable` holds:
/// m, (gamma m + coef0)^degree, exp(-gamma m) or tanh(gamma m + coef0).
struct Kernel {
    KernelType type = KernelType::rbf;
    int degree = 3;
    double gamma = 1;
    double coef0 = 0;
};

enum class Measure : std::uint8_t { dot, squared_distance };

/// How a table's lines are computed.
enum class TableLayout : std::uint8_t {
    /// Through an inverted index of the columns, with cosines summed in fixed point. The error is
    /// about 1e-7 |x| |y|, in a squared distance too.
    postings,
    /// From a dense copy of the columns. Distances are direct, so nothing cancels.
    dense,
    /// As `dense`, but a device may take distances from dot products, which matrix units make many
    /// times faster. The error is about 3e-7 |x| |y|.
    products,
};

/// Which of a table's rows the variables of a quadratic program stand for.
struct QpVariables {
    std::vector<Index> rows{};
    std::vector<std::int8_t> signs{};  ///< y: +1 or -1.
    std::vector<float> weights{};      ///< Positive factors on the bounds. Empty: all are 1.
};

/// The dual of every LIBSVM formulation (Chang and Lin 2011), with Q_ij = y_i y_j K(row_i, row_j):
///
///     minimise a'Qa / 2 + p'a   subject to  0 <= a_i <= weight_i bound(y_i),  y'a constant
///
/// and, for `nu`, the sum of a constant too.
struct QpTask {
    std::shared_ptr<const QpVariables> variables{};
    Kernel kernel{};
    double positive_bound = 1;
    double negative_bound = 1;
    bool nu = false;
    /// The largest violation of the optimality conditions that is accepted.
    double tolerance = 1e-3;
    std::size_t max_iterations = 10'000'000;
    /// The feasible starting point, and the gradient Qa + p there. Both empty: a = 0 and p = -1.
    std::vector<double> alpha{};
    std::vector<double> gradient{};

    [[nodiscard]] std::size_t size() const { return variables->rows.size(); }
    [[nodiscard]] double bound(int sign) const {
        return sign > 0 ? positive_bound : negative_bound;
    }
};

struct QpProgress {
    std::uint64_t iterations = 0;
    double first_gap = 0;  ///< The violation before the first step,
    double last_gap = 0;   ///< and after the last. Infinite if a kernel value was not finite.
};

/// The variables of a batch of tasks, one task after another.
struct QpState {
    Buffer<double> alpha{};
    Buffer<double> gradient{};
};

struct QpResults {
    QpState state{};
    std::vector<QpProgress> progress{};
};

/// Tasks too large to solve whole, improved one working set at a time.
///
/// A working set has four slots in each of `size / 4` buckets. Bucket b draws on the variables
/// congruent to b (for a nu task: to b / 2, and of sign + where b is even). Each round keeps two
/// slots and refills the others with the bucket's most violating variables, one that may move up
/// and one that may move down. So the set always holds the maximal violating pair, and its first
/// gap is the whole task's.
class Decomposition {
public:
    /// A round stops when it has cut the gap by this factor, or after this many steps a slot.
    static constexpr double round_gain = 0.25;
    static constexpr std::size_t round_steps = 4;

    virtual ~Decomposition() = default;

    /// Renews the working sets. Returns the row in each slot of each task, or `no_index`.
    virtual std::vector<Index> select(std::span<const Index> tasks) = 0;
    /// Solves the working sets, whose rows are in `lines`, and updates the whole gradients.
    virtual std::vector<QpProgress> improve(std::span<const Index> tasks,
                                            std::span<const Index> lines) = 0;
    /// The points reached. The decomposition is spent afterwards.
    virtual QpState state() = 0;

    /// So many rounds, where every row r is in line r. Returns each one's progress.
    virtual std::vector<std::vector<QpProgress>> run_rounds(std::span<const Index> tasks,
                                                            std::size_t rounds) {
        std::vector<std::vector<QpProgress>> progress(rounds);
        for (std::vector<QpProgress>& round : progress) round = improve(tasks, select(tasks));
        return progress;
    }
};

/// One-against-one decision functions over support vectors that are sorted by class, as in LIBSVM:
///
///     f_ab(x) = sum over s in a of coefficients[s][b - 1] K(s, x)
///             + sum over s in b of coefficients[s][a] K(s, x),      a < b
struct Expansion {
    Kernel kernel{};
    std::vector<Index> columns{};       ///< Each support vector's column in the table.
    std::vector<Index> class_starts{};  ///< One more than there are classes.
    Buffer<double> coefficients{};      ///< Support vectors x (classes - 1).

    [[nodiscard]] std::size_t classes() const { return class_starts.size() - 1; }
    [[nodiscard]] std::size_t pairs() const { return classes() * (classes() - 1) / 2; }
};

struct TableSpec {
    /// Entry (r, c) measures row r of `rows` against row c of `columns`. With no `columns`, `rows`
    /// is the table itself: a precomputed kernel.
    Rows rows{};
    Rows columns{};
    Measure measure = Measure::dot;
    TableLayout layout = TableLayout::postings;
    /// How many rows' entries are held at a time.
    std::size_t lines = 0;

    [[nodiscard]] std::size_t width() const {
        return columns ? columns->shape().rows : rows->shape().width;
    }
};

/// Dot products or distances, computed once and shared by every pair of classes, fold and kernel
/// parameter. Solving needs `rows` and `columns` to be the same.
class KernelTable {
public:
    virtual ~KernelTable() = default;

    /// Computes the entries of `rows[i]` into line `lines[i]`.
    virtual void fill(std::span<const Index> rows, std::span<const Index> lines) = 0;

    /// Writes the kernel's values for as many lines, from the first, as `values` has rows.
    virtual void evaluate(const Kernel& /*kernel*/, const DoubleView& /*values*/) {
        decline(Role::kernel_products);
    }

    /// Solves all tasks at once, by SMO with second-order selection (Fan, Chen and Lin 2005).
    /// Row r must be in line r, and no task may exceed `KernelLimits::whole_task`.
    virtual QpResults solve(std::span<const QpTask> tasks) = 0;
    /// `size`, the slots of a working set, is a multiple of 8 up to `KernelLimits::working_set`.
    /// The tasks must outlive the result.
    virtual std::unique_ptr<Decomposition> decompose(std::span<const QpTask> tasks,
                                                     std::size_t size) = 0;
    /// The same for copies of one task, which is not `nu`. They work on different variables, and
    /// every round, of all of them, ends in one point: as far along the sum of their moves as is
    /// good. No set need hold the maximal violating pair. Null if the device does not offer it.
    virtual std::unique_ptr<Decomposition> decompose_widely(std::span<const QpTask> /*copies*/,
                                                            std::size_t /*size*/) {
        return nullptr;
    }

    /// Lines x pairs, in the order (0,1), (0,2), ..., (1,2), ...
    virtual Buffer<double> expand(const std::shared_ptr<const Expansion>& expansion,
                                  std::span<const Index> lines) = 0;
};

/// The sizes that suit a device.
struct KernelLimits {
    std::size_t whole_task;     ///< The most variables that `solve` takes.
    std::size_t working_set;    ///< The best `size` for `decompose`.
    std::size_t shared_table;   ///< Bytes past which several small tables beat one large one.
    std::size_t scratch_lines;  ///< Bytes of lines that are used once and best kept in cache.
    /// The bytes of a table for two blocks of classes, where one table cannot serve them all. Any
    /// size computes about as many entries, so it need only hold enough tasks to fill the device.
    std::size_t block_table = SIZE_MAX;
    /// More than 1 where waiting for the device takes long beside a round of a `Decomposition`.
    std::size_t rounds_together = 1;
};

class KernelOps {
public:
    virtual ~KernelOps() = default;

    [[nodiscard]] virtual KernelLimits limits() const = 0;
    virtual std::unique_ptr<KernelTable> make_table(const TableSpec& spec) = 0;

    /// result = block K', for a kernel matrix K whose values are used as they are made.
    using Product = std::function<void(const DoubleView& block, const DoubleView& result)>;
    /// Null unless that beats going through a table, for blocks of so many rows.
    virtual Product fused_product(const TableSpec& /*spec*/, const Kernel& /*kernel*/,
                                  std::size_t /*block_rows*/) {
        return {};
    }
};

}  // namespace lexatlas
