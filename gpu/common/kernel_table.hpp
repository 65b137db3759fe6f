#pragma once

#include <bit>
#include <map>

#include "gpu/common/decomposition.hpp"
#include "gpu/common/measurer.hpp"

namespace lexatlas::gpu {

class GpuKernelTable final : public KernelTable {
public:
    GpuKernelTable(Runtime& gpu, const TableSpec& spec)
        : gpu_(gpu),
          measurer_(make_measurer(gpu, spec)),
          table_{.width = static_cast<Index>(spec.width()),
                 .stride = round_up(spec.width(), 32),
                 .entries = {gpu, spec.lines * round_up(spec.width(), 32)}} {}

    void fill(std::span<const Index> rows, std::span<const Index> lines) override {
        measurer_->measure(gpu_, {gpu_, rows}, {gpu_, lines}, table_);
    }

    /// The back end's launch.
    void evaluate(const Kernel& kernel, const DoubleView& values) override;

    QpResults solve(std::span<const QpTask> tasks) override {
        const TaskBatch batch(gpu_, table_, tasks);
        const Array<QpProgress> progress(gpu_, tasks.size());
        // Tasks of like size go together, so that no block is much larger than it needs to be.
        std::map<std::size_t, std::vector<Index>, std::greater<>> size_classes;
        for (Index t = 0; t < tasks.size(); ++t)
            size_classes[std::bit_ceil(std::max<std::size_t>(tasks[t].size(), 512))].push_back(t);
        for (const auto& [bound, members] : size_classes) {
            std::size_t largest = 0;
            for (const Index t : members) largest = std::max(largest, tasks[t].size());
            batch.problems().solve({gpu_, members}, members.size(), largest, progress);
        }
        return {.state = batch.finish(), .progress = progress.download<std::vector<QpProgress>>()};
    }

    std::unique_ptr<Decomposition> decompose(std::span<const QpTask> tasks,
                                             std::size_t size) override {
        return std::make_unique<GpuDecomposition>(gpu_, table_, tasks, size);
    }
    std::unique_ptr<Decomposition> decompose_widely(std::span<const QpTask> copies,
                                                    std::size_t size) override {
        return make_wide_decomposition(gpu_, table_, copies, size);
    }

    Buffer<double> expand(const std::shared_ptr<const Expansion>& expansion,
                          std::span<const Index> lines) override {
        if (expansion->pairs() == 0) return {};
        if (expansion != expansion_) {
            expansion_ = nullptr;
            coefficients_ = {};
            coefficients_ = {gpu_, expansion->coefficients};
            columns_ = {gpu_, expansion->columns};
            class_starts_ = {gpu_, expansion->class_starts};
            expansion_ = expansion;
        }
        const Array<double> decisions = zeros<double>(gpu_, lines.size() * expansion->pairs());
        add_decisions({gpu_, lines}, decisions);
        return decisions.download();
    }

private:
    /// The back end's launch.
    void add_decisions(const Array<Index>& lines, const Array<double>& decisions);

    Runtime& gpu_;
    std::unique_ptr<Measurer> measurer_;
    Table table_;
    // The last expansion, kept on the device from one batch of lines to the next.
    std::shared_ptr<const Expansion> expansion_;
    Array<Index> columns_;
    Array<Index> class_starts_;
    Array<double> coefficients_;
};

}  // namespace lexatlas::gpu
