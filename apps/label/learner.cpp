#include "apps/label/learner.hpp"

#include <ranges>

namespace lexatlas::label {
namespace {

/// Enough for whoever answers faster than the model learns.
constexpr std::size_t queue_length = 24;

}  // namespace

std::vector<bool> open_documents(const Pile& pile, const Sheet& sheet) {
    std::vector<bool> open(pile.size());
    for (const Index d : pile.shuffled()) open[d] = true;
    for (Index d = 0; d < pile.size(); ++d) {
        if (pile.original_of(d) != no_index && (sheet.is_labelled(d) || sheet.is_skipped(d)))
            open[pile.original_of(d)] = false;
    }
    return open;
}

std::vector<Index> next_draws(const Pile& pile, const std::vector<bool>& open, std::size_t count) {
    std::vector<Index> draws;
    for (const Index d : std::views::reverse(pile.shuffled())) {
        if (draws.size() == count) break;
        if (open[d]) draws.push_back(d);
    }
    return draws;
}

std::shared_ptr<const Lesson> Learner::lesson() const {
    const std::scoped_lock lock(mutex_);
    return lesson_;
}

std::shared_ptr<const Review> Learner::review() const {
    const std::scoped_lock lock(mutex_);
    return review_;
}

/// In the order of their labelling. Of too many, those labelled by hand and a sample of the rest.
Labelled Learner::examples_of(const Sheet& sheet) const {
    constexpr std::size_t most = 10'000;
    std::vector<Index> documents = sequence(pile_.size());
    std::erase_if(documents, [&](Index d) {
        return !sheet.is_labelled(d) || pile_.original_of(d) == no_index;
    });
    Random(context_.seed).shuffle(documents);
    std::ranges::stable_partition(documents, [&](Index d) { return sheet.entry(d).by_hand; });
    documents.resize(std::min(documents.size(), most));
    std::ranges::stable_sort(documents, {}, [&](Index d) { return sheet.entry(d).step; });
    Labelled examples;
    for (const Index d : documents) examples.add(d, sheet.labels(d));
    return examples;
}

/// A map's topic lends its class some light examples, fewer for each real one that it has.
Labelled Learner::hints_of(const Sheet& sheet, const std::vector<bool>& open) const {
    constexpr std::size_t enough = 20;
    constexpr float weight = 0.25F;
    std::vector<std::size_t> sizes = sheet.class_sizes();
    Labelled hints;
    for (const Index d : pile_.shuffled()) {
        const std::span<const Index> classes = sheet.classes_of_topic(corpus_.topic(d));
        if (open[d] && !classes.empty() && sizes[classes.front()]++ < enough)
            hints.add(d, classes, weight);
    }
    return hints;
}

bool Learner::reach_further(const std::vector<bool>& open) {
    constexpr std::size_t stride = 500;
    const std::vector<Index>& shuffled = pile_.shuffled();
    std::size_t candidates =
        std::ranges::count_if(std::span(shuffled).first(reach_), [&](Index d) { return open[d]; });
    std::vector<Index> more;
    std::size_t reach = reach_;
    for (; reach < shuffled.size() && candidates < Pile::usual_reach && more.size() < stride;
         ++reach) {
        // Any of them may be open again after an undo.
        more.push_back(shuffled[reach]);
        candidates += open[shuffled[reach]] ? 1 : 0;
    }
    pile_.encode(more);
    return std::exchange(reach_, reach) < reach;
}

void Learner::learn(const Labelled& examples, const Labelled& hints,
                    const std::vector<bool>& open) {
    Labelled all = hints;
    for (std::size_t i = 0; i < examples.size(); ++i)
        all.add(examples.documents[i], examples.classes.row(i).columns);
    pile_.encode(all.documents);
    pile_.encode(next_draws(pile_, open, queue_length));
    // Their graph takes seconds, so it is made again only for a quarter more.
    const std::vector<Index>& known = candidates_.documents;
    const std::size_t left = std::ranges::count_if(known, [&](Index d) { return open[d]; });
    std::vector<Index> reached;
    std::ranges::copy_if(std::span(pile_.shuffled()).first(reach_), std::back_inserter(reached),
                         [&](Index d) { return open[d]; });
    if (4 * reached.size() > 5 * left)
        candidates_ = Candidates::of(pile_, std::move(reached), context_);

    Lesson lesson{.draft = Draft::fit(pile_, all, context_),
                  .examples = examples,
                  .features = pile_.features_of(examples.documents)};
    lesson.queue =
        worth_labelling(pile_, examples, lesson.draft, candidates_, open, queue_length, context_);
    const std::scoped_lock lock(mutex_);
    lesson_ = std::make_shared<Lesson>(std::move(lesson));
}

void Learner::study(const Sheet& sheet, const Follower::Overtaken& overtaken) {
    constexpr std::size_t most_unreviewed = 10;
    const std::vector<bool> open = open_documents(pile_, sheet);
    const Labelled examples = examples_of(sheet);
    const Labelled hints = hints_of(sheet, open);
    if (reach_ == 0) reach_further(open);
    learn(examples, hints, open);

    if (!overtaken() || ++unreviewed_ >= most_unreviewed) {
        Review review{.curve = Curve::of(pile_, sheet, examples, hints, context_),
                      .doubts = doubted_labels(pile_, examples, context_)};
        unreviewed_ = 0;
        const std::scoped_lock lock(mutex_);
        review_ = std::make_shared<Review>(std::move(review));
    }

    const std::size_t reached = reach_;
    for (bool more = true; more && !overtaken();) more = reach_further(open);
    if (reach_ > reached + queue_length && !overtaken()) learn(examples, hints, open);
}

}  // namespace lexatlas::label
