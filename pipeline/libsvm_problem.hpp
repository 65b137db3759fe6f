#pragma once

#include <string>
#include <utility>
#include <vector>

#include "features/collection.hpp"
#include "svm/libsvm/libsvm_model.hpp"
#include "svm/smo/fitting.hpp"

namespace lexatlas {

/// A file of LIBSVM data.
struct LibsvmData {
    std::string name{};
    Rows vectors{};
    std::vector<double> labels{};

    static LibsvmData read(const Path& path, const WorkForecast& forecast, Context& context);
};

/// What svm-train's flags say.
struct LibsvmSettings {
    /// A gamma of 0 stands for 1 / the highest feature index.
    SvmParameters parameters{.kernel = {.gamma = 0}};
    std::vector<std::pair<int, double>> weights{};  ///< (label, factor on C)
    bool probability = false;
};

/// Data and settings, read as LIBSVM reads them: the same order of classes and the same folds.
class LibsvmProblem {
public:
    LibsvmProblem(LibsvmData data, const LibsvmSettings& settings, Journal& journal);

    [[nodiscard]] const LibsvmData& data() const { return data_; }
    [[nodiscard]] const SvmParameters& parameters() const { return parameters_; }

    /// The model, and the solution of each of its decision functions.
    [[nodiscard]] std::pair<LibsvmModel, std::vector<Solution>> train(Context& context) const;

    /// For each cell, the label predicted for each row while its fold is held out.
    [[nodiscard]] std::vector<std::vector<double>> cross_validate(
        std::span<const SvmParameters> cells, std::size_t folds, Context& context) const;

private:
    [[nodiscard]] Scores validate_with_probabilities(const SvmParameters& cell, std::size_t folds,
                                                     Context& context) const;

    LibsvmData data_;
    SvmParameters parameters_;
    bool probability_;
    std::vector<int> labels_;
    TrainingSet set_;
};

/// The label that LIBSVM prints for a verdict.
double libsvm_label(SvmType type, std::span<const int> labels, const Verdict& verdict);

/// How predictions compare with labels.
struct LibsvmScores {
    std::size_t correct = 0;
    std::size_t total = 0;
    double mean_squared_error = 0;
    double squared_correlation = 0;

    LibsvmScores(std::span<const double> predictions, std::span<const double> labels);
    [[nodiscard]] double percent() const {
        return 100 * static_cast<double>(correct) / static_cast<double>(total);
    }
};

}  // namespace lexatlas
