#include "svm/scorer.hpp"

#include <algorithm>

namespace lexatlas {

void Scorer::score(const Features& features, const Sink& sink, Context& context) const {
    const Rows rows = features.joined();
    context.coordinator.run_on_shards(
        "predict", rows, scoring_work(rows->shape().rows),
        [&](Device& device, const Rows& shard, std::size_t first) {
            score_on(device, shard,
                     [&](std::size_t row, auto values) { sink(first + row, values); });
        });
}

Scores Scorer::score_all(const Rows& rows, Device& device) const {
    Scores scores{.width = outputs()};
    scores.values.resize(rows->shape().rows * scores.width);
    score_on(device, rows, [&](std::size_t row, std::span<const double> values) {
        std::ranges::copy(values, &scores.values[row * scores.width]);
    });
    return scores;
}

}  // namespace lexatlas
