#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "core/model_file.hpp"

namespace lexatlas {

enum class ScaleKind : std::uint8_t { none, range, standard };

constexpr auto names_of(ScaleKind /*kind*/) {
    return std::to_array<std::string_view>({"none", "range", "standard"});
}

/// x' = (x - centre) / spread for each feature: to [-1, 1], or to mean 0 and variance 1. A feature
/// that was constant in training is dropped.
class Scaling {
public:
    /// No change.
    Scaling() = default;
    Scaling(const Matrix& rows, ScaleKind kind);

    static Scaling load(const ModelReader& model);
    void save(ModelWriter& model) const;

    [[nodiscard]] ScaleKind kind() const { return kind_; }
    /// The feature that a column of the result stands for.
    [[nodiscard]] Index feature_of(Index column) const {
        return column < features_.size() ? features_[column] : column;
    }
    /// Not for `ScaleKind::none`. The result is dense, since 0 does not stay 0.
    [[nodiscard]] Matrix apply(const Matrix& rows) const;
    /// The reverse of `apply`, for any kind. Features that were dropped come back.
    [[nodiscard]] SparseMatrix undo(const Matrix& rows) const;

private:
    ScaleKind kind_ = ScaleKind::none;
    std::vector<Index> features_;
    std::vector<double> centres_;
    std::vector<double> spreads_;
    /// The features that were dropped and are not 0, and their values.
    std::vector<Index> constant_features_;
    std::vector<double> constants_;
};

/// 1 / (features * the variance of all entries), scikit-learn's gamma="scale". Feature 0 counts
/// only if it is used, since LIBSVM's files start from 1.
double scale_gamma(const Matrix& rows);

}  // namespace lexatlas
