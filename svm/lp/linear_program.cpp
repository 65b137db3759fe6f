#include "svm/lp/linear_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "compute/schedule/sharing.hpp"
#include "core/random.hpp"
#include "svm/kernel/kernel_matrix.hpp"
#include "svm/kernel/tables.hpp"
#include "svm/lp/interior_point.hpp"

namespace lexatlas {
namespace {

/// The program's features, as they are needed.
class Candidates {
public:
    Candidates(const LinearProgram& program, Device& device)
        : examples_(program.vectors->shape().rows), ops_(device.dense()) {
        if (program.kernel.type == KernelType::linear) {
            postings_ = transpose(program.vectors->host());
        } else {
            kernel_.emplace(program.kernel, program.vectors, program.vectors, 1, device);
        }
    }

    [[nodiscard]] std::size_t count() const { return kernel_ ? examples_ : postings_.rows(); }

    /// Per feature: the magnitude of its product with the duals.
    std::vector<double> correlations(std::span<const double> duals) {
        std::vector<double> sums =
            kernel_ ? kernel_->multiply(duals) : std::vector<double>(count());
        parallel_for(postings_.rows(), [&](std::size_t feature) {
            const SparseRow row = postings_.row(feature);
            for (std::size_t i = 0; i < row.size(); ++i)
                sums[feature] += row.values[i] * duals[row.columns[i]];
        });
        for (double& sum : sums) sum = std::abs(sum);
        return sums;
    }

    /// Examples x these features, and a column of ones.
    Matrix select(std::span<const Index> chosen) {
        Matrix columns = kernel_ ? kernel_rows(chosen) : select_rows(postings_, chosen);
        if (DenseMatrix* dense = columns.dense()) {
            dense->values.insert(dense->values.end(), examples_, 1);
        } else {
            for (Index example = 0; example < examples_; ++example)
                columns.sparse().push(example, 1);
            columns.sparse().end_row();
        }
        return transpose(columns);
    }

private:
    Matrix kernel_rows(std::span<const Index> chosen) {
        constexpr std::size_t together = 64;
        DenseMatrix rows{.width = examples_};
        rows.values.reserve((chosen.size() + 1) * examples_);
        for (std::size_t first = 0; first < chosen.size(); first += together) {
            const DoubleMatrix lines =
                ops_.make(std::min(together, chosen.size() - first), examples_, {});
            kernel_.value().evaluate(chosen.subspan(first, lines.rows), lines);
            for (const double value : ops_.read(lines))
                rows.values.push_back(static_cast<float>(value));
        }
        return rows;
    }

    std::size_t examples_;
    DenseOps& ops_;
    Matrix postings_;
    std::optional<KernelMatrix> kernel_;
};

double objective_of(const Matrix& rows, std::span<const double> weights,
                    std::span<const double> signed_costs) {
    double objective = 0;
    for (const double weight : weights.first(weights.size() - 1)) objective += std::abs(weight);
    for (std::size_t i = 0; i < rows.rows(); ++i) {
        const SparseRow row = rows.row(i);
        double score = 0;
        for (std::size_t k = 0; k < row.size(); ++k)
            score += row.values[k] * weights[row.columns[k]];
        objective += std::max(std::abs(signed_costs[i]) - signed_costs[i] * score, 0.0);
    }
    return objective;
}

/// The dual wants both signs to weigh the same. Shrinks the heavier, and returns their total.
double balance(std::vector<double>& duals) {
    double positive = 1e-300;
    double negative = 1e-300;
    for (const double dual : duals) (dual > 0 ? positive : negative) += std::abs(dual);
    const double lighter = std::min(positive, negative);
    for (double& dual : duals) dual *= lighter / (dual > 0 ? positive : negative);
    return 2 * lighter;
}

/// Those in use or nearly so, and the most broken of the others. False if none is broken.
bool choose_features(std::span<const double> correlations, std::size_t most,
                     std::vector<Index>& chosen) {
    std::vector<Index> broken = sequence(correlations.size());
    for (const Index feature : chosen) broken[feature] = no_index;
    std::erase_if(broken, [&](Index feature) {
        return feature == no_index || correlations[feature] <= 1 + 1e-8;
    });
    std::ranges::stable_sort(broken, std::greater{},
                             [&](Index feature) { return correlations[feature]; });
    std::vector<Index> next = chosen;
    std::erase_if(next, [&](Index feature) { return correlations[feature] < 0.9; });
    if (next.size() >= most)
        std::erase_if(next, [&](Index feature) { return correlations[feature] < 0.9999; });
    broken.resize(std::min({broken.size(), std::max<std::size_t>(next.size(), 128),
                            most - std::min(most, next.size())}));
    if (broken.empty()) return false;
    next.insert(next.end(), broken.begin(), broken.end());
    std::ranges::sort(next);
    chosen = std::move(next);
    return true;
}

void solve_output(Candidates& features, std::span<const double> signed_costs, double tolerance,
                  Device& device, LinearProgramFit& fit) {
    constexpr int most_rounds = 200;
    // The normal equations, and for a kernel the chosen columns too.
    const auto room = static_cast<double>(device.free_memory()) / 12;
    const double dense_rows =
        features.count() == signed_costs.size() ? static_cast<double>(signed_costs.size()) : 0;
    const auto most =
        static_cast<std::size_t>(std::sqrt(room + dense_rows * dense_rows / 4) - dense_rows / 2);
    std::vector<Index> chosen;
    double bound = 0;
    for (int round = 1;; ++round) {
        const Rows rows = host_rows(features.select(chosen));
        LpPoint point = solve_small_lp(rows, signed_costs, device);
        const double objective = objective_of(rows->host(), point.weights, signed_costs);
        // Any duals are feasible once they are shrunk until no correlation exceeds 1.
        const double total = balance(point.duals);
        const std::vector<double> correlations = features.correlations(point.duals);
        bound = std::max(
            bound,
            total / std::max(correlations.empty() ? 1 : std::ranges::max(correlations), 1.0));
        const double gap = (objective - bound) / std::max(objective, 1e-3);
        if (gap > tolerance && round < most_rounds && choose_features(correlations, most, chosen))
            continue;

        chosen.push_back(features.count());
        for (std::size_t j = 0; j < chosen.size(); ++j) {
            if (point.weights[j] != 0)
                fit.weights.push(chosen[j], static_cast<float>(point.weights[j]));
        }
        fit.weights.end_row();
        fit.objectives.push_back(objective);
        fit.gap = std::max(fit.gap, gap);
        return;
    }
}

}  // namespace

Work work_of(const LinearProgram& program) {
    // On a linear program the time goes into short vectors on the host, whatever the device.
    constexpr double usual_products = 2000;
    const auto examples =
        static_cast<double>(program.vectors->shape().rows * program.signed_costs.size());
    Work work{.core_seconds = 1e-5 * examples, .gpu_cores = 1};
    if (program.kernel.type != KernelType::linear)
        work = table_work(program.vectors->host(), usual_products * 100 * examples);
    work.roles = {Role::dense_algebra};
    work.double_share = 0.1;
    return work;
}

LinearProgramFit solve(const LinearProgram& program, Context& context) {
    const Tasks tasks = Tasks::even("train", program.signed_costs.size(), work_of(program));
    LinearProgramFit all;
    std::vector<SparseMatrix> weights;
    for (LinearProgramFit& fit : share(tasks, context, [&](Batch batch, Device& device) {
             LinearProgram some = program;
             const auto outputs =
                 std::span(program.signed_costs).subspan(batch.first, batch.size());
             some.signed_costs.assign(outputs.begin(), outputs.end());
             return solve(some, device, context.journal);
         })) {
        weights.push_back(std::move(fit.weights));
        all.objectives.insert(all.objectives.end(), fit.objectives.begin(), fit.objectives.end());
        all.gap = std::max(all.gap, fit.gap);
    }
    all.weights = stack(weights);
    return all;
}

LinearProgramFit solve(const LinearProgram& program, Device& device, Journal& journal) {
    Candidates features(program, device);
    LinearProgramFit fit{.weights = {.width = features.count() + 1}};
    for (const std::vector<double>& signed_costs : program.signed_costs)
        solve_output(features, signed_costs, program.tolerance, device, fit);
    if (!std::ranges::all_of(fit.objectives, [](double value) { return std::isfinite(value); }))
        throw Error("the values overflow; scale the data with --scale, or lower -C");
    if (fit.gap > program.tolerance) {
        journal.warn(fmt::format(
            "stopped with a duality gap of {:.2g} where {:g} was wanted; raise --memory, lower -C, "
            "or scale the data with --scale",
            fit.gap, program.tolerance));
    }
    return fit;
}

}  // namespace lexatlas
