#pragma once

#include <functional>
#include <optional>

#include "svm/scorer.hpp"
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

/// A trained kernel SVM of any of the five types, one class against one.
struct KernelMachine final : Scorer {
    static constexpr std::string_view file_kind = "kernel-svm";

    KernelMachine() = default;
    KernelMachine(SvmType svm_type, Decider functions, Rows vectors = {})
        : type(svm_type), support_vectors(std::move(vectors)), decider(std::move(functions)) {}
    explicit KernelMachine(const ModelReader& model);

    SvmType type = SvmType::c_svc;
    Rows support_vectors{};
    /// Its expansion's columns are the rows of `support_vectors`, in order.
    Decider decider{};
    // At most one of these is set, by type, and only if probabilities were fitted as LIBSVM
    // fits them.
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

    [[nodiscard]] std::string_view kind() const override { return file_kind; }
    [[nodiscard]] std::size_t outputs() const override {
        return expansion().classes() > 2 ? expansion().classes() : 1;
    }
    [[nodiscard]] Json settings() const override;
    void save(ModelWriter& model) const override;
    void score_on(Device& device, const Rows& rows, const Sink& sink) const override;
    [[nodiscard]] Work scoring_work(std::size_t rows) const override;
};

}  // namespace lexatlas
