#include "svm/scorer.hpp"

#include <algorithm>

namespace lexatlas {
namespace {

/// Makes room in `scores` for so many rows.
Scorer::Sink sink_into(Scores& scores, std::size_t rows) {
    scores.values.resize(rows * scores.width);
    return [&](std::size_t row, std::span<const double> values) {
        std::ranges::copy(values, &scores.values[row * scores.width]);
    };
}

}  // namespace

void Scorer::score(const Rows& rows, const Sink& sink, Context& context) const {
    context.coordinator.run_on_shards(
        "predict", rows, scoring_work(rows->shape().rows),
        [&](Device& device, const Rows& shard, std::size_t first) {
            score_on(device, shard,
                     [&](std::size_t row, auto values) { sink(first + row, values); });
        });
}

Scores Scorer::score_all(const Rows& rows, Context& context) const {
    Scores scores{.width = outputs()};
    score(rows, sink_into(scores, rows->shape().rows), context);
    return scores;
}

Scores Scorer::score_all(const Rows& rows, Device& device) const {
    Scores scores{.width = outputs()};
    score_on(device, rows, sink_into(scores, rows->shape().rows));
    return scores;
}

}  // namespace lexatlas
