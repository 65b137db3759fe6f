#pragma once

#include <span>
#include <vector>

#include "core/buffer.hpp"

namespace lexatlas {

/// Right and wrong answers, class by class.
class Tally {
public:
    struct Counts {
        double right = 0;
        double predicted = 0;
        double truly = 0;

        [[nodiscard]] double f1() const;
    };

    /// For a document that stands for `count` of them.
    void add(std::span<const Index> truth, std::span<const Index> predicted, double count = 1);

    [[nodiscard]] const std::vector<Counts>& classes() const { return classes_; }
    /// The share of documents that got exactly their labels.
    [[nodiscard]] double accuracy() const;
    [[nodiscard]] double micro_f1() const;
    /// Over the classes that occur as a label or a prediction.
    [[nodiscard]] double macro_f1() const;

private:
    double documents_ = 0;
    double exact_ = 0;
    std::vector<Counts> classes_;
};

}  // namespace lexatlas
