#pragma once

#include "apps/label/finder.hpp"
#include "apps/label/learner.hpp"
#include "apps/label/ledger.hpp"

namespace lexatlas::label {

/// One session of labelling. It is for one thread, which never waits for the model.
class Workbench {
public:
    /// Writes `output` at once, and again after each step. The arguments must outlive it.
    Workbench(const Corpus& corpus, Ledger& ledger, Pile& pile, Path output, Context& context);

    [[nodiscard]] const Sheet& sheet() const { return sheet_; }

    // Each of these is in the ledger when it returns.
    void label(Index document, std::vector<std::string> names);
    void label_all(std::vector<Index> documents, std::vector<std::string> names);
    void skip(Index document);
    void add_class(const std::string& name);
    /// As `Step::names` has it.
    void rename_class(const std::string& from, const std::string& to);
    /// Returns the document that the step was about, if it was about one.
    std::optional<Index> undo();

    /// The document to label now. It stays the same until it is answered.
    std::optional<Index> next();
    /// The label that the model doubts most, of those not looked at again.
    [[nodiscard]] std::optional<Index> next_doubt() const;

    /// With why it is shown, in "reason".
    [[nodiscard]] Json card(Index document) const;
    /// The classes, the counts and the curve.
    [[nodiscard]] Json::Object progress() const;

    /// Stops learning, and writes the output a last time. Returns how many documents it has.
    std::size_t finish();

private:
    struct Offer {
        Index document;
        Action action;
    };

    void take(Step step);
    void publish();
    [[nodiscard]] std::optional<Offer> choose() const;
    [[nodiscard]] std::vector<Doubt> doubts() const;

    const Corpus& corpus_;
    Ledger& ledger_;
    const Pile& pile_;
    Path output_;
    Sheet sheet_;
    std::optional<Offer> offer_;
    Learner learner_;
    Follower learning_;
    Follower writing_;
};

}  // namespace lexatlas::label
