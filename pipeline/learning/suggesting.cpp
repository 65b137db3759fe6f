#include "pipeline/learning/suggesting.hpp"

#include <fmt/format.h>

#include "compute/schedule/sharing.hpp"
#include "core/statistics.hpp"
#include "features/encoder/projection.hpp"
#include "features/neighbours/graph.hpp"
#include "features/neighbours/search.hpp"
#include "pipeline/learning/spreading.hpp"
#include "pipeline/learning/teaching.hpp"
#include "pipeline/result_rows.hpp"
#include "pipeline/targets.hpp"

namespace lexatlas {
namespace {

/// What documents are compared by: their meaning, if they have one.
const Rows& points_of(const Features& features) {
    return features.dense ? features.dense : features.sparse;
}

/// How far each one's best class is ahead of its second.
std::vector<double> margins_between(const Scores& margins) {
    std::vector<double> gaps;
    for (std::size_t d = 0; d < margins.rows(); ++d) {
        std::array<double, 2> best{};
        std::ranges::partial_sort_copy(margins.row(d), best, std::greater{});
        gaps.push_back(best[0] - best[1]);
    }
    return gaps;
}

std::vector<double> nearness_to(const Rows& examples, const Matrix& points, Context& context) {
    const Neighbours found = nearest_rows(examples, points, 1, 0, context);
    std::vector<double> cosines(points.rows());
    for (std::size_t d = 0; d < cosines.size(); ++d)
        cosines[d] = found.of(d).empty() ? 0 : found.of(d).front().score;
    return cosines;
}

/// The square of the share of documents that are at least as sure. It goes by rank, since margins
/// have no fixed scale.
std::vector<double> doubts_from(std::span<const double> sureness) {
    std::vector<double> sorted(sureness.begin(), sureness.end());
    std::ranges::sort(sorted);
    std::vector<double> doubts;
    doubts.reserve(sureness.size());
    for (const double sure : sureness) {
        const auto surer = sorted.end() - std::ranges::lower_bound(sorted, sure);
        doubts.push_back(std::pow(ratio(surer, sorted.size()), 2));
    }
    return doubts;
}

/// Each region's first, then each one's second, and so on.
std::vector<Index> take_by_turns(std::vector<std::vector<Index>> regions, std::size_t count) {
    std::vector<Index> taken;
    for (std::size_t turn = 0; taken.size() < count && !regions.empty(); ++turn) {
        std::erase_if(regions, [&](const auto& region) { return region.size() <= turn; });
        for (const std::vector<Index>& region : regions) taken.push_back(region[turn]);
    }
    taken.resize(std::min(taken.size(), count));
    return taken;
}

Labelled labelled_in(const Records& records) {
    Labelled labelled;
    StringSet classes;
    for (Index d = 0; d < records.size(); ++d) {
        if (!records.labels[d].empty()) labelled.add(d, classes_of(records.labels[d], classes));
    }
    return labelled;
}

/// Originals of which no copy has a label.
std::vector<Index> open_documents(const Pile& pile, const Labelled& labelled, std::size_t most) {
    std::vector<bool> known(pile.size());
    for (const Index d : labelled.documents) {
        if (pile.original_of(d) != no_index) known[pile.original_of(d)] = true;
    }
    std::vector<Index> open = pile.shuffled();
    std::erase_if(open, [&](Index d) { return known[d]; });
    open.resize(std::min(open.size(), most));
    return open;
}

/// Adds copies, and after them empty documents, until there are `count`.
void fill_up(const Pile& pile, std::size_t count, std::vector<Index>& chosen) {
    std::vector<bool> taken = pile.repeats();
    for (const Index d : chosen) taken[d] = true;
    for (const bool empty : {false, true}) {
        for (Index d = 0; d < pile.size() && chosen.size() < count; ++d) {
            if (!taken[d] && pile.records().labels[d].empty() &&
                (pile.original_of(d) == no_index) == empty)
                chosen.push_back(d);
        }
    }
}

}  // namespace

Candidates Candidates::of(const Pile& pile, std::vector<Index> documents, Context& context) {
    constexpr std::size_t columns = 128;
    constexpr std::size_t neighbours = 15;
    const Features features = pile.features_of(documents);
    Candidates candidates{.documents = std::move(documents)};
    if (!features.sparse || !features.dense || features.rows() < 20 * neighbours) return candidates;
    const DenseMatrix& vectors = *features.dense->host().dense();
    const Rows projected = host_rows(Projection(vectors, columns, context.seed).apply(vectors));
    candidates.graph = symmetric_graph(neighbour_graph(projected, neighbours, 0, context));
    return candidates;
}

std::vector<Index> worth_labelling(const Pile& pile, const Labelled& labelled,
                                   const std::optional<Draft>& draft, const Candidates& candidates,
                                   const std::vector<bool>& open, std::size_t count,
                                   Context& context) {
    const std::vector<Index>& documents = candidates.documents;
    if (documents.empty()) return {};
    const Features features = pile.features_of(documents);
    const Matrix& points = points_of(features)->host();
    const Scores margins = draft ? draft->margins_of(features) : Scores();
    std::vector<double> sureness(documents.size());
    if (draft) {
        sureness = margins_between(margins);
    } else if (labelled.size() > 0) {
        sureness = nearness_to(points_of(pile.features_of(labelled.documents)), points, context);
    }
    std::vector<double> doubts = doubts_from(sureness);
    for (std::size_t i = 0; i < doubts.size(); ++i) doubts[i] *= open[documents[i]] ? 1 : 0;

    // Once the broad regions have their labels, what is left to learn lies in narrow ones.
    const std::size_t narrow = std::min<std::size_t>(labelled.size() / 4, 100);
    Random random(context.seed, labelled.size());
    auto regions = regions_of(points, doubts, std::max(count, narrow), random, context);
    if (draft && candidates.graph.rows() > 0) {
        const DenseMatrix shortfalls = shortfalls_of(margins, candidates.graph);
        parallel_for(std::min(count, regions.size()), [&](std::size_t r) {
            put_most_telling_first(regions[r], features, shortfalls);
        });
    }
    std::vector<Index> chosen = take_by_turns(std::move(regions), count);
    for (Index& d : chosen) d = documents[d];
    return chosen;
}

std::vector<Index> suggest_documents(Pile& pile, std::size_t count, Context& context) {
    const Labelled labelled = labelled_in(pile.records());
    std::vector<Index> documents =
        open_documents(pile, labelled, std::max(Pile::usual_reach, 10 * count));
    std::vector<Index> chosen;
    if (!documents.empty()) {
        pile.encode(joined<Index>({labelled.documents, documents}));
        const std::optional<Draft> draft = Draft::fit(pile, labelled, context);
        const Candidates candidates = draft ? Candidates::of(pile, std::move(documents), context)
                                            : Candidates{.documents = std::move(documents)};
        chosen = worth_labelling(pile, labelled, draft, candidates,
                                 std::vector<bool>(pile.size(), true), count, context);
    }
    fill_up(pile, count, chosen);
    const std::size_t unlabelled = std::ranges::count(pile.repeats(), false) - labelled.size();
    if (unlabelled == 0) {
        context.journal.warn(pile.name() + ": every document has a label; add some that have none");
    } else {
        context.journal.note(fmt::format("chose {} of {}, going by {}", chosen.size(),
                                         counted(unlabelled, "unlabelled document"),
                                         counted(labelled.size(), "label")));
    }
    return chosen;
}

void write_suggestions(const Records& records, std::span<const Index> documents,
                       std::span<const std::string> kept_fields, OutputFile& file) {
    write_header(file, {"id"}, kept_fields);
    file.write_items(documents.size(), [&, csv = is_csv(file)](std::size_t i, std::string& text) {
        const Index d = documents[i];
        if (csv) {
            CsvRow row(text);
            end_csv(row.text(records.ids[d]), records, d, kept_fields.size());
        } else {
            text += R"({"id":)" + json_string(records.ids[d]);
            end_json(records, d, kept_fields, text);
        }
    });
}

}  // namespace lexatlas
