#include "svm/selection/tally.hpp"

#include "core/statistics.hpp"

namespace lexatlas {

double Tally::Counts::f1() const {
    return ratio(2 * right, predicted + truly);
}

void Tally::add(std::span<const Index> truth, std::span<const Index> predicted, double count) {
    const auto counts_of = [&](Index c) -> Counts& {
        classes_.resize(std::max<std::size_t>(classes_.size(), c + 1));
        return classes_[c];
    };
    documents_ += count;
    exact_ += std::ranges::is_permutation(truth, predicted) ? count : 0;
    for (const Index c : truth) counts_of(c).truly += count;
    for (const Index c : predicted) {
        counts_of(c).predicted += count;
        counts_of(c).right += std::ranges::count(truth, c) > 0 ? count : 0;
    }
}

double Tally::accuracy() const {
    return ratio(exact_, documents_);
}

double Tally::micro_f1() const {
    Counts all;
    for (const auto& [right, predicted, truly] : classes_)
        all = {.right = all.right + right,
               .predicted = all.predicted + predicted,
               .truly = all.truly + truly};
    return all.f1();
}

double Tally::macro_f1() const {
    double sum = 0;
    for (const Counts& counts : classes_) sum += counts.f1();
    return ratio(sum, std::ranges::count_if(classes_, [](const Counts& counts) {
                     return counts.predicted + counts.truly > 0;
                 }));
}

}  // namespace lexatlas
