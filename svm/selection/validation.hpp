#pragma once

#include "svm/scorer.hpp"
#include "svm/selection/decision_rule.hpp"
#include "svm/selection/search.hpp"
#include "svm/selection/split.hpp"

namespace lexatlas {

/// How some settings did on held-out examples. Each has a merit, which is its accuracy, mean F1 or
/// minus its squared error, and a loss, which for classes is the Brier score of its outputs.
///
/// Merit alone cannot tell a sound machine from one whose margins are so thin that one more example
/// would tip them all over. The loss can, since it takes the outputs as they are, uncalibrated.
class Validation {
public:
    /// What settings are compared by. After that the smaller C wins, and then the smaller gamma.
    enum class Order : std::uint8_t { merit, merit_then_loss };

    Validation(const Examples& examples, Trainer& trainer, Split split);

    /// Tries those that are new.
    void try_settings(std::span<const Setting> settings);

    [[nodiscard]] Setting best(Order order) const;
    /// `usual`, unless the other's merit is higher by more than chance would make it.
    [[nodiscard]] Setting surer_of(const Setting& usual, const Setting& other) const;

    [[nodiscard]] HeldOut held_out(const Setting& setting) const;
    [[nodiscard]] const Split& split() const { return split_; }
    [[nodiscard]] double loss(const Setting& setting) const { return trial_of(setting).loss; }
    /// For each C and gamma, its best score.
    [[nodiscard]] SearchResult grid() const;

private:
    struct Trial {
        Setting setting;
        Scores scores;
        /// Per held-out example: 1 if it was right, its F1, or minus its squared error.
        std::vector<double> merits;
        double merit = 0;  ///< Their weighted mean.
        double loss = 0;
    };

    [[nodiscard]] const Trial& trial_of(const Setting& setting) const;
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
