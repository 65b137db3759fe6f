// Our solver against libsvm.so, on seeded random problems.
#include <libsvm/svm.h>

#include <atomic>
#include <cmath>

#include "pipeline/libsvm_problem.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"

namespace lexatlas::test {
namespace {

/// LIBSVM, trained on the same data and settings.
class Oracle {
public:
    Oracle(const LibsvmProblem& ours, const LibsvmSettings& settings)
        : labels_(ours.data().labels) {
        const SparseMatrix& rows = ours.data().vectors->host().sparse();
        for (std::size_t r = 0; r < rows.rows(); ++r) nodes_.push_back(nodes_of(rows.row(r)));
        for (std::vector<svm_node>& row : nodes_) rows_.push_back(row.data());
        std::vector<int> weighted;
        std::vector<double> weights;
        for (const auto& [label, weight] : settings.weights) {
            weighted.push_back(label);
            weights.push_back(weight);
        }
        const SvmParameters& p = ours.parameters();
        const svm_parameter parameters{.svm_type = static_cast<int>(p.type),
                                       .kernel_type = static_cast<int>(p.kernel.type),
                                       .degree = p.kernel.degree,
                                       .gamma = p.kernel.gamma,
                                       .coef0 = p.kernel.coef0,
                                       .cache_size = 100,
                                       .eps = p.tolerance,
                                       .C = p.cost,
                                       .nr_weight = static_cast<int>(weights.size()),
                                       .weight_label = weighted.data(),
                                       .weight = weights.data(),
                                       .nu = p.nu,
                                       .p = p.epsilon,
                                       .shrinking = 1,
                                       .probability = settings.probability ? 1 : 0};
        const svm_problem problem{
            .l = static_cast<int>(rows_.size()), .y = labels_.data(), .x = rows_.data()};
        svm_set_print_string_function([](const char*) {});
        // As a new process has it. NOLINTNEXTLINE(*-random-generator-seed, concurrency-mt-unsafe)
        std::srand(1);
        model_.reset(svm_train(&problem, &parameters));
    }

    [[nodiscard]] std::vector<double> decisions(const SparseRow& row) const {
        std::vector<double> values(model_->nr_class * (model_->nr_class - 1) / 2);
        svm_predict_values(model_.get(), nodes_of(row).data(), values.data());
        return values;
    }
    [[nodiscard]] std::vector<double> probabilities(const SparseRow& row) const {
        std::vector<double> values(model_->nr_class);
        svm_predict_probability(model_.get(), nodes_of(row).data(), values.data());
        return values;
    }
    [[nodiscard]] double laplace_scale() const { return svm_get_svr_probability(model_.get()); }

private:
    static std::vector<svm_node> nodes_of(const SparseRow& row) {
        std::vector<svm_node> nodes(row.size() + 1, {.index = -1, .value = 0});
        for (std::size_t i = 0; i < row.size(); ++i)
            nodes[i] = {.index = static_cast<int>(row.columns[i]), .value = row.values[i]};
        return nodes;
    }

    std::vector<double> labels_;
    std::vector<std::vector<svm_node>> nodes_;
    std::vector<svm_node*> rows_;
    std::unique_ptr<svm_model, void (*)(svm_model*)> model_{
        nullptr, [](svm_model* model) { svm_free_and_destroy_model(&model); }};
};

LibsvmData data_of(const LabelledRows& data, SvmType type) {
    return {.vectors = host_rows(data.rows),
            .labels = regresses(type)
                          ? data.values
                          : std::vector<double>(data.classes.begin(), data.classes.end())};
}

class AgainstLibsvm : public OnEachDevice {
protected:
    /// Decision values on `fresh` rows must agree to `precision`, and probabilities to 0.01.
    static void expect_agreement(const LabelledRows& data, const SparseMatrix& fresh,
                                 const LibsvmSettings& settings, double precision = 2e-3,
                                 std::size_t memory = 0) {
        const SvmParameters& parameters = settings.parameters;
        SCOPED_TRACE(testing::Message()
                     << name_of(parameters.type) << ' ' << name_of(parameters.kernel.type));
        Context context(options(memory));
        const LibsvmProblem problem(data_of(data, parameters.type), settings, context.journal);
        const KernelMachine machine = problem.train(context).first.machine;
        const Oracle oracle(problem, settings);
        std::atomic<std::size_t> compared = 0;
        const auto compare = [&](std::size_t row, const Verdict& verdict) {
            ++compared;
            EXPECT_THAT(verdict.decisions, testing::Pointwise(testing::DoubleNear(precision),
                                                              oracle.decisions(fresh.row(row))));
            if (!machine.gives_probabilities()) return;
            EXPECT_THAT(verdict.probabilities,
                        testing::Pointwise(testing::DoubleNear(0.01),
                                           oracle.probabilities(fresh.row(row))));
        };
        machine.predict(host_rows(fresh), machine.gives_probabilities(), compare, context);
        EXPECT_EQ(compared, fresh.rows());
        if (settings.probability && regresses(parameters.type)) {
            EXPECT_NEAR(machine.laplace_scale.value(), oracle.laplace_scale(), 1e-3);
        }
        EXPECT_THAT(context.journal.warnings(), testing::IsEmpty());
    }

    Random random{1};
};

constexpr std::array all_types{SvmType::c_svc, SvmType::nu_svc, SvmType::one_class,
                               SvmType::epsilon_svr, SvmType::nu_svr};

LibsvmSettings settings_of(SvmType type, KernelType kernel = KernelType::rbf) {
    return {.parameters = {.type = type,
                           .kernel = {.type = kernel,
                                      .gamma = kernel == KernelType::sigmoid ? 0.02 : 0.3,
                                      .coef0 = 0.1},
                           .cost = 2,
                           .nu = 0.7,
                           .tolerance = 1e-6}};
}

TEST_P(AgainstLibsvm, EveryTypeAndKernel) {
    for (const SvmType type : all_types) {
        for (const KernelType kernel :
             {KernelType::linear, KernelType::polynomial, KernelType::rbf, KernelType::sigmoid}) {
            // The fresh rows have a feature that training never saw.
            expect_agreement(random_clouds(240, 5, 3, random), random_clouds(9, 6, 3, random).rows,
                             settings_of(type, kernel), 5e-3);
        }
    }
}

TEST_P(AgainstLibsvm, SparseRowsWithHugeFeatureNumbers) {
    LabelledRows data = random_clouds(300, 1, 4, random);
    data.rows = random_rows(300, 900, 6, random);
    SparseMatrix fresh = random_rows(20, 1000, 6, random);
    for (SparseMatrix* matrix : {&data.rows, &fresh}) {
        for (Index& column : matrix->columns) column = 1 + column * 2'000'000;
        matrix->width = INT32_MAX;
    }
    expect_agreement(data, fresh, settings_of(SvmType::c_svc));
    expect_agreement(data, fresh, settings_of(SvmType::epsilon_svr, KernelType::linear));
}

TEST_P(AgainstLibsvm, PrecomputedKernel) {
    LabelledRows data = random_clouds(90, 4, 3, random);
    const SparseMatrix fresh = random_clouds(7, 4, 3, random).rows;
    const auto kernel_rows = [&](const SparseMatrix& rows) {
        Dense table;
        for (Index r = 0; r < rows.rows(); ++r) {
            table.push_back({r + 1.0});
            for (std::size_t c = 0; c < data.rows.rows(); ++c)
                table.back().push_back(std::pow(1 + dot(rows.row(r), data.rows.row(c)) / 4, 2));
        }
        return sparse_of(table);
    };
    const SparseMatrix fresh_table = kernel_rows(fresh);
    data.rows = kernel_rows(data.rows);
    expect_agreement(data, fresh_table, settings_of(SvmType::c_svc, KernelType::precomputed));
}

TEST_P(AgainstLibsvm, WeightedProbabilitiesFromTheSameFolds) {
    LibsvmSettings settings = settings_of(SvmType::c_svc);
    settings.probability = true;
    settings.weights = {{1, 4}};
    for (const std::size_t classes : {2, 4}) {
        expect_agreement(random_clouds(160, 3, classes, random),
                         random_clouds(20, 3, classes, random).rows, settings);
    }
    settings = {.parameters = settings_of(SvmType::nu_svr).parameters, .probability = true};
    expect_agreement(random_clouds(160, 3, 1, random), random_clouds(5, 3, 1, random).rows,
                     settings);
}

TEST_P(AgainstLibsvm, TooLittleMemoryForTheTableIsSlowerButRight) {
    for (const SvmType type : all_types) {
        expect_agreement(random_clouds(700, 5, 2, random), random_clouds(9, 5, 2, random).rows,
                         settings_of(type), 2e-3, 500'000);
    }
    // Here each table holds a few classes.
    expect_agreement(random_clouds(900, 5, 12, random), random_clouds(9, 5, 12, random).rows,
                     settings_of(SvmType::c_svc), 2e-3, 900'000);
}

TEST_P(AgainstLibsvm, OneLargeProblem) {
    expect_agreement(random_clouds(4500, 6, 2, random), random_clouds(9, 6, 2, random).rows,
                     settings_of(SvmType::c_svc));
}

TEST_P(AgainstLibsvm, HugeCostAndUnscaledFeatures) {
    LabelledRows data = random_clouds(200, 4, 2, random);
    SparseMatrix fresh = random_clouds(9, 4, 2, random).rows;
    for (SparseMatrix* matrix : {&data.rows, &fresh}) {
        for (float& value : matrix->values) value = 1000 + 3 * value;
    }
    LibsvmSettings settings = settings_of(SvmType::c_svc);
    settings.parameters.cost = 1e5;
    expect_agreement(data, fresh, settings);
}

LEXATLAS_ON_EACH_DEVICE(AgainstLibsvm);

}  // namespace
}  // namespace lexatlas::test
