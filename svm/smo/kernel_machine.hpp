#pragma once

#include <functional>
#include <optional>

#include "core/model_file.hpp"
#include "svm/selection/probability.hpp"
#include "svm/smo/one_against_one.hpp"

namespace lexatlas {

/// What a machine says of one row.
struct Verdict {
    /// The class. For a one-class machine 0 is normal and 1 an outlier.
    Index class_number = 0;
    /// The value for regression, else the class's probability where that was asked for, else its
    /// least margin over the other classes.
    double score = 0;
    std::vector<double> probabilities{};
    std::span<const double> decisions{};
};

/// A trained kernel SVM of any of the five types.
struct KernelMachine {
    SvmType type = SvmType::c_svc;
    Rows support_vectors{};
    /// Its expansion's columns are the rows of `support_vectors`, in order.
    Decider decider{};
    // At most one of these is set, by type, and only if probabilities were fitted.
    std::vector<Sigmoid> sigmoids{};
    std::vector<double> density_marks{};
    std::optional<double> laplace_scale{};

    [[nodiscard]] const Expansion& expansion() const { return *decider.expansion; }
    [[nodiscard]] bool gives_probabilities() const {
        return !sigmoids.empty() || !density_marks.empty();
    }
    /// Whether its parts fit together, as those read from a file may not.
    [[nodiscard]] bool is_consistent() const;

    /// Calls `sink(row, verdict)` for each row, on any thread. With `probabilities`, which the
    /// machine must give, the likeliest class wins and not the one with the most votes.
    void predict(const Rows& rows, bool probabilities,
                 const std::function<void(std::size_t, const Verdict&)>& sink,
                 Context& context) const;

    static KernelMachine load(const ModelReader& model);
    void save(ModelWriter& model) const;
    [[nodiscard]] Json settings() const;
};

}  // namespace lexatlas
