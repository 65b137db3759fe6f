#include "pipeline/meaning_clusters.hpp"

#include <fmt/format.h>

#include "compute/schedule/sharing.hpp"
#include "som/map/geometry.hpp"
#include "som/topics/meaning_topics.hpp"

namespace lexatlas {
namespace {

/// Past this, the CPU encodes only the sample.
constexpr double patience_in_seconds = 900;

/// Throws if a checkpoint is of other words, which its identity does not always cover.
LinearRule find_rule(const Features& sample, const ClusterPlan& plan, bool words_alone,
                     Context& context) {
    const SparseMatrix& words = sample.sparse->host().sparse();
    const std::uint64_t hash = hash_of_items<Index>(words.columns) + (words_alone ? 1 : 0);
    auto [weights, kept_hash] = keep(context, [&] {
        return from_leader(context.team, [&] {
            const Partition topics = find_meaning_topics(sample, plan, context);
            const Features seen = words_alone ? Features{.sparse = sample.sparse} : sample;
            return std::pair(learn_rule(seen, topics, context), hash);
        });
    });
    if (kept_hash != hash) {
        throw Error(context.checkpoint.folder().string() +
                    ": holds the work of another job; remove it, or name another folder");
    }
    return {std::move(weights), words.width};
}

/// A rank's rows: those that are drawn, with their places in the sample, and the rest.
struct OwnRows {
    std::vector<Index> drawn;
    std::vector<Index> places;
    std::vector<Index> rest;

    OwnRows(std::span<const Index> numbers, std::span<const Index> sample) {
        for (Index row = 0; row < numbers.size(); ++row) {
            const auto found = std::ranges::lower_bound(sample, numbers[row]);
            const bool is_drawn = found != sample.end() && *found == numbers[row];
            (is_drawn ? drawn : rest).push_back(row);
            if (is_drawn) places.push_back(found - sample.begin());
        }
    }
};

/// On every rank, from the rows of each and their places.
DenseMatrix whole_sample(DenseMatrix own, std::vector<Index> places, Team& team) {
    if (team.alone()) return own;
    const std::size_t width = own.width;
    const SharedRows rows = SharedRows::of(host_rows(std::move(own)), std::move(places), team);
    return dense_copy(rows.gather_all(sequence(rows.shape.rows), team), width);
}

}  // namespace

std::vector<Index> rows_to_learn_from(std::size_t rows, std::size_t clusters) {
    return drawn_rows(Thinning::below(std::max<std::size_t>(125'000, 1000 * clusters), rows), rows);
}

MeaningView MeaningView::of(const Features& features, const Projection& projection) {
    DenseMatrix projected = projection.apply(*features.dense->host().dense());
    DenseMatrix point = leading_columns(projected, unit_columns);
    return {.for_rule = {.sparse = features.sparse, .dense = host_rows(std::move(projected))},
            .point = std::move(point)};
}

MeaningClusters cluster_by_meaning(const SharedRows& words, std::span<const Index> sources,
                                   const Copies& copies, VectorSource& source,
                                   const MapOptions& options, Context& context) {
    const std::size_t count = words.shape.rows;
    const auto vectors_of = [&](std::vector<Index> rows) {
        for (Index& row : rows) row = sources[row];
        return source.vectors_of(rows);
    };
    const ClusterPlan plan = plan_clusters(options, copies, count, context);
    const std::vector<Index> drawn = rows_to_learn_from(count, plan.clusters);
    const bool words_alone =
        drawn.size() < count &&
        from_leader(context.team, [&] { return source.seconds_on_cpu() > patience_in_seconds; });
    if (words_alone) {
        context.journal.note(fmt::format(
            "with no GPU, only {} are encoded; their words carry the topics to the rest",
            counted(drawn.size(), "document")));
    }

    const OwnRows own(words.numbers, drawn);
    DenseMatrix vectors = whole_sample(vectors_of(own.drawn), own.places, context.team);
    Meaning meaning(source, vectors);
    const Rows centred = host_rows(meaning.apply(std::move(vectors)));
    if (is_zero(centred->host().values()))
        throw Error("all the texts are blank or their vectors zero, so there is nothing to map");
    Projection projection = keep(context, [&] {
        return from_leader(context.team, [&] {
            return Projection(*centred->host().dense(), MeaningView::rule_columns, context.seed);
        });
    });
    const MeaningView sample = MeaningView::of(
        {.sparse = context.team.alone() ? select_rows(words.own, drawn)
                                        : host_rows(words.gather_all(drawn, context.team)),
         .dense = centred},
        projection);
    Judged judged{.rule = ClusterRule(find_rule(sample.for_rule, plan, words_alone, context))};
    const auto of_all = [&](const std::vector<Index>& clusters) {
        return collect(words.numbers, clusters, count, Audience::all, context.team);
    };
    if (words_alone) {
        judged.clusters = of_all(judged.rule.judge({.sparse = words.own}));
        return {.meaning = {}, .projection = {}, .judged = std::move(judged), .points = words};
    }

    std::vector<Index> clusters(words.numbers.size(), no_index);
    DenseMatrix points{.width = sample.point.width};
    points.values.resize(clusters.size() * points.width);
    const auto take = [&](std::span<const Index> rows, std::span<const Index> places,
                          const MeaningView& view) {
        const std::vector<Index> verdicts = judged.rule.judge(view.for_rule);
        parallel_for(rows.size(), [&](std::size_t i) {
            clusters[rows[i]] = verdicts[places[i]];
            std::ranges::copy(view.point.row(places[i]), points.row(rows[i]).begin());
        });
    };
    // The encoder's own vectors are large, so the rest pass through in slices. The cores judge one
    // while the device encodes the next.
    constexpr std::size_t slice = std::size_t{1} << 17;
    const std::span<const Index> rest = own.rest;
    std::function<void()> judge_last = [&] { take(own.drawn, own.places, sample); };
    for (std::size_t first = 0; first < rest.size(); first += slice) {
        const auto rows = rest.subspan(first, std::min(slice, rest.size() - first));
        DenseMatrix encoded;
        in_parallel(
            {[&] { encoded = vectors_of({rows.begin(), rows.end()}); }, std::ref(judge_last)});
        judge_last = [&, rows, encoded = std::move(encoded)]() mutable {
            take(rows, sequence(rows.size()),
                 MeaningView::of({.sparse = select_rows(words.own, rows),
                                  .dense = host_rows(meaning.apply(std::move(encoded)))},
                                 projection));
        };
    }
    judge_last();
    judged.clusters = of_all(clusters);
    return {.meaning = std::move(meaning),
            .projection = std::move(projection),
            .judged = std::move(judged),
            .points = SharedRows::of(host_rows(Geometry().apply(std::move(points))), words.numbers,
                                     context.team)};
}

}  // namespace lexatlas
