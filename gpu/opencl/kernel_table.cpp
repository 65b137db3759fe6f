#include "gpu/opencl/kernel_table.hpp"

#include <algorithm>
#include <bit>

#include "gpu/opencl/smo.hpp"

namespace lexatlas::opencl {
namespace {

struct ResidentExpansion {
    std::shared_ptr<const Expansion> source{};
    Array<Index> columns{};
    Array<Index> class_starts{};
    Array<double> coefficients{};
};

class OpenclKernelTable final : public KernelTable {
public:
    OpenclKernelTable(Gpu& gpu, const DenseMemory& dense, const TableSpec& spec)
        : gpu_(gpu), dense_(dense), measurer_(make_measurer(gpu, spec)) {
        table_.stride = round_up(spec.width(), team_size);
        table_.entries = {gpu, spec.lines * table_.stride};
    }

    void fill(std::span<const Index> rows, std::span<const Index> lines) override {
        measurer_->measure({gpu_, rows}, {gpu_, lines}, table_);
    }

    void evaluate(const Kernel& kernel, const DoubleView& values) override {
        gpu_.run("expansion/evaluate", item_per(divide_up(values.rows, held) * values.columns),
                 table_, KernelFunction(kernel), dense_.locate(values));
    }

    QpResults solve(std::span<const QpTask> tasks) override {
        return solve_whole(gpu_, table_, tasks);
    }

    std::unique_ptr<Decomposition> decompose(std::span<const QpTask> tasks,
                                             std::size_t size) override {
        return make_decomposition(gpu_, table_, tasks, size);
    }

    Buffer<double> expand(const std::shared_ptr<const Expansion>& expansion,
                          std::span<const Index> lines) override {
        if (expansion->pairs() == 0) return {};
        if (expansion != expansion_.source) {
            expansion_ = {};
            expansion_ = {.source = expansion,
                          .columns = {gpu_, expansion->columns},
                          .class_starts = {gpu_, expansion->class_starts},
                          .coefficients = {gpu_, expansion->coefficients}};
        }
        const auto classes = static_cast<Index>(expansion->classes());
        const Index lanes = std::min<Index>(std::bit_ceil(classes - 1), group_size);
        const Array<Index> device_lines(gpu_, lines);
        const Array<double> decisions(gpu_, lines.size() * expansion->pairs());
        for (const Index second : {0, 1}) {
            gpu_.run(
                "expansion/expand",
                group_per(divide_up(lines.size(), held) * classes * divide_up(classes - 1, lanes)),
                table_, device_lines, lines.size(), KernelFunction(expansion->kernel),
                expansion_.columns, expansion_.class_starts, expansion_.coefficients, classes,
                lanes, second, decisions);
        }
        return decisions.download();
    }

private:
    Gpu& gpu_;
    const DenseMemory& dense_;
    std::unique_ptr<Measurer> measurer_;
    Table table_{};
    ResidentExpansion expansion_;  ///< Kept from one batch of lines to the next.
};

class OpenclKernelOps final : public KernelOps {
public:
    OpenclKernelOps(Gpu& gpu, const DenseMemory& dense) : gpu_(gpu), dense_(dense) {}

    [[nodiscard]] KernelLimits limits() const override {
        return {.whole_task = largest_whole_task,
                .working_set = 1024,
                .shared_table = std::size_t{8} << 30,
                .scratch_lines = std::size_t{1} << 30};
    }

    std::unique_ptr<KernelTable> make_table(const TableSpec& spec) override {
        // These compile while the host makes the index. Rows that meet themselves are for training.
        if (spec.columns && spec.layout == TableLayout::postings) gpu_.prepare("postings");
        if (spec.rows == spec.columns) gpu_.prepare("smo");
        return std::make_unique<OpenclKernelTable>(gpu_, dense_, spec);
    }

private:
    Gpu& gpu_;
    const DenseMemory& dense_;
};

}  // namespace

std::unique_ptr<KernelOps> make_kernel_ops(Gpu& gpu, const DenseMemory& dense) {
    return std::make_unique<OpenclKernelOps>(gpu, dense);
}

}  // namespace lexatlas::opencl
