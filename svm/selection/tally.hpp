#pragma once

#include <span>
#include <vector>

#include "core/buffer.hpp"

namespace lexatlas {

/// Right and wrong answers, class by class.
class Tally {
public:
    struct Counts {
        std::size_t right = 0;
        std::size_t predicted = 0;
        std::size_t truly = 0;

        [[nodiscard]] double f1() const;
    };

    void add(std::span<const Index> truth, std::span<const Index> predicted);

    [[nodiscard]] std::size_t documents() const { return documents_; }
    [[nodiscard]] const std::vector<Counts>& classes() const { return classes_; }
    /// The share of documents that got exactly their labels.
    [[nodiscard]] double accuracy() const;
    [[nodiscard]] double micro_f1() const;
    /// Over the classes that occur as a label or a prediction.
    [[nodiscard]] double macro_f1() const;

private:
    std::size_t documents_ = 0;
    std::size_t exact_ = 0;
    std::vector<Counts> classes_;
};

}  // namespace lexatlas
