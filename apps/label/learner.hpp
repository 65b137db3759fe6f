#pragma once

#include "apps/label/curve.hpp"
#include "apps/label/follower.hpp"
#include "pipeline/learning/suggesting.hpp"

namespace lexatlas::label {

/// Per document: whether it is still to be asked, which it is not once it or a copy has been.
std::vector<bool> open_documents(const Pile& pile, const Sheet& sheet);

/// The next so many open documents that chance would bring. The suggestions' candidates are taken
/// from the other end of the same shuffle.
std::vector<Index> next_draws(const Pile& pile, const std::vector<bool>& open, std::size_t count);

/// What was learnt from some sheet, whose numbers for the classes it uses.
struct Lesson {
    std::optional<Draft> draft{};
    Labelled examples{};
    Features features{};         ///< Theirs.
    std::vector<Index> queue{};  ///< The documents most worth labelling.
};

struct Review {
    Curve curve{};
    std::vector<Doubt> doubts{};
};

/// All the slow work, for a `Follower`'s thread. Others only take its latest results.
class Learner {
public:
    Learner(const Corpus& corpus, Pile& pile, Context& context)
        : corpus_(corpus), pile_(pile), context_(context) {}

    void study(const Sheet& sheet, const Follower::Overtaken& overtaken);

    [[nodiscard]] std::shared_ptr<const Lesson> lesson() const;
    [[nodiscard]] std::shared_ptr<const Review> review() const;

private:
    [[nodiscard]] Labelled examples_of(const Sheet& sheet) const;
    [[nodiscard]] Labelled hints_of(const Sheet& sheet, const std::vector<bool>& open) const;
    void learn(const Labelled& examples, const Labelled& hints, const std::vector<bool>& open);
    /// Encodes a few more candidates, unless there are enough.
    bool reach_further(const std::vector<bool>& open);

    const Corpus& corpus_;
    Pile& pile_;
    Context& context_;
    std::size_t reach_ = 0;  ///< How many of the shuffled documents are candidates, if open.
    Candidates candidates_;
    std::size_t unreviewed_ = 0;

    mutable std::mutex mutex_;
    std::shared_ptr<const Lesson> lesson_ = std::make_shared<Lesson>();
    std::shared_ptr<const Review> review_ = std::make_shared<Review>();
};

}  // namespace lexatlas::label
