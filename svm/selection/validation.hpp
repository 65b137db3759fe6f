#pragma once

#include "svm/scorer.hpp"
#include "svm/selection/decision_rule.hpp"
#include "svm/selection/search.hpp"
#include "svm/selection/split.hpp"

namespace lexatlas {

/// How some settings did on held-out examples.
class Validation {
public:
    Validation(const Examples& examples, Trainer& trainer, Split split);

    /// Tries those that are new.
    void try_settings(std::span<const Setting> settings);

    /// The best by accuracy, mean F1 or squared error. Ties go to the smaller C, then gamma.
    [[nodiscard]] Setting best() const;
    /// The first that was tried, unless the best beats it by more than chance would.
    [[nodiscard]] Setting surely_best() const;

    [[nodiscard]] HeldOut held_out(const Setting& setting) const;
    [[nodiscard]] const Split& split() const { return split_; }
    /// For each C and gamma, its best score.
    [[nodiscard]] SearchResult grid() const;

private:
    struct Trial {
        Setting setting;
        Scores scores;
        /// Per held-out example: 1 if it was right, its F1, or minus its squared error.
        std::vector<double> merits;
        double merit = 0;  ///< Their weighted mean.
    };

    [[nodiscard]] const Trial& best_trial() const;
    void judge(Trial& trial) const;

    const Examples& examples_;
    Trainer& trainer_;
    Split split_;
    std::vector<Index> rows_;
    std::vector<Trial> trials_;
};

/// An example whose label a machine that never saw it is sure is wrong.
struct Suspect {
    Index row;
    Index suggested;
    double score;      ///< Of the suggested class.
    double own_score;  ///< Of its least likely label.
};

/// The surest first.
std::vector<Suspect> find_suspects(const HeldOut& held_out, const DecisionRule& rule);

}  // namespace lexatlas
