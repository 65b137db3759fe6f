#include "apps/label/workbench.hpp"

#include <fmt/format.h>

#include "apps/label/card.hpp"
#include "apps/label/labels_file.hpp"
#include "core/names.hpp"

namespace lexatlas::label {
namespace {

Json curve_json(const Curve& curve) {
    Json::Array points;
    for (const auto& [labels, accuracy, low, high] : curve.points)
        points.emplace_back(
            Json::Object{{"labels", labels}, {"accuracy", accuracy}, {"low", low}, {"high", high}});
    return Json::Object{
        {"tests", curve.tests}, {"needed", Curve::fewest_tests}, {"points", std::move(points)}};
}

Json step_json(const Step& step) {
    return Json::Object{{"action", name_of(step.action)},
                        {"documents", step.documents.size()},
                        {"names", step.names}};
}

}  // namespace

Workbench::Workbench(const Corpus& corpus, Ledger& ledger, Pile& pile, Path output,
                     Context& context)
    : corpus_(corpus),
      ledger_(ledger),
      pile_(pile),
      output_(std::move(output)),
      sheet_(corpus, ledger.steps()),
      learner_(corpus, pile, context),
      learning_(std::bind_front(&Learner::study, &learner_)),
      writing_([this](const Sheet& sheet, const auto&) {
          write_labels(corpus_, sheet, output_, ledger_);
      }) {
    write_labels(corpus_, sheet_, output_, ledger_);
    learning_.follow(sheet_);
}

void Workbench::publish() {
    learning_.follow(sheet_);
    writing_.follow(sheet_);
}

void Workbench::take(Step step) {
    ledger_.append(std::move(step));
    sheet_.take(ledger_.steps().back());
    // Before the learner hears of the step, or the choice would depend on which thread is quicker.
    next();
    publish();
}

void Workbench::label(Index document, std::vector<std::string> names) {
    Action action = offer_ && offer_->document == document ? offer_->action : Action::opened;
    if (sheet_.is_labelled(document)) action = Action::reviewed;
    take({.action = action, .documents = {document}, .names = std::move(names)});
}

void Workbench::label_all(std::vector<Index> documents, std::vector<std::string> names) {
    if (documents.empty()) throw Error("no document is chosen");
    take({.action = Action::bulk, .documents = std::move(documents), .names = std::move(names)});
}

void Workbench::skip(Index document) {
    take({.action = Action::skip, .documents = {document}});
}

void Workbench::add_class(const std::string& name) {
    if (sheet_.find(name) != no_index)
        throw Error(fmt::format(R"(there is a class "{}" already)", printable(name)));
    take({.action = Action::add, .names = {name}});
}

void Workbench::rename_class(const std::string& from, const std::string& to) {
    if (sheet_.find(from) == no_index)
        throw Error(fmt::format(R"(no class is called "{}")", printable(from)));
    if (from != to) take({.action = Action::rename, .names = {from, to}});
}

std::optional<Index> Workbench::undo() {
    if (ledger_.steps().empty()) throw Error("there is nothing to undo");
    const Step step = ledger_.remove_last();
    sheet_ = Sheet(corpus_, ledger_.steps());
    publish();
    if (step.action == Action::bulk || step.documents.size() != 1) return std::nullopt;
    const Index document = step.documents.front();
    if (document >= corpus_.size()) return std::nullopt;
    if (step.action == Action::suggested || step.action == Action::drawn)
        offer_ = {.document = document, .action = step.action};
    return document;
}

std::optional<Workbench::Offer> Workbench::choose() const {
    constexpr std::size_t suggested_per_draw = 3;
    const auto steps_of = [&](Action action) -> std::size_t {
        return std::ranges::count(ledger_.steps(), action, &Step::action);
    };
    const std::vector<bool> open = open_documents(pile_, sheet_);
    if (steps_of(Action::suggested) < suggested_per_draw * (steps_of(Action::drawn) + 1)) {
        const std::shared_ptr<const Lesson> lesson = learner_.lesson();
        for (const Index d : lesson->queue) {
            if (open[d]) return Offer{.document = d, .action = Action::suggested};
        }
    }
    if (const std::vector<Index> draws = next_draws(pile_, open, 1); !draws.empty())
        return Offer{.document = draws.front(), .action = Action::drawn};
    // Copies and empty documents come last.
    for (Index d = 0; d < corpus_.size(); ++d) {
        if (!sheet_.is_labelled(d) && !sheet_.is_skipped(d))
            return Offer{.document = d, .action = Action::opened};
    }
    return std::nullopt;
}

std::optional<Index> Workbench::next() {
    if (!offer_ || sheet_.is_labelled(offer_->document) || sheet_.is_skipped(offer_->document))
        offer_ = choose();
    return offer_ ? std::optional(offer_->document) : std::nullopt;
}

std::vector<Doubt> Workbench::doubts() const {
    std::vector<Doubt> doubts = learner_.review()->doubts;
    // The sheet may have changed since the review.
    for (Doubt& doubt : doubts) {
        std::erase_if(doubt.added, [&](Index c) {
            return !sheet_.has_class(c) || std::ranges::count(sheet_.labels(doubt.document), c) > 0;
        });
    }
    std::erase_if(doubts, [&](const Doubt& doubt) {
        return !sheet_.is_labelled(doubt.document) || sheet_.entry(doubt.document).settled ||
               doubt.added.empty();
    });
    return doubts;
}

std::optional<Index> Workbench::next_doubt() const {
    const std::vector<Doubt> all = doubts();
    return all.empty() ? std::nullopt : std::optional(all.front().document);
}

Json Workbench::card(Index document) const {
    Json::Object card = card_of(document, corpus_, pile_, sheet_, *learner_.lesson());
    const bool offered = offer_ && offer_->document == document;
    card.emplace_back("reason", name_of(offered ? offer_->action : Action::opened));
    const std::vector<Doubt> all = doubts();
    if (const auto doubt = std::ranges::find(all, document, &Doubt::document); doubt != all.end()) {
        std::vector<Index> proposed = doubt->added;
        std::ranges::copy_if(sheet_.labels(document), std::back_inserter(proposed),
                             [&](Index c) { return std::ranges::count(doubt->dropped, c) == 0; });
        card.emplace_back(
            "doubt", Json::Object{{"labels", sheet_.names_of(proposed)}, {"score", doubt->score}});
    }
    return card;
}

Json::Object Workbench::progress() const {
    const std::vector<std::size_t> sizes = sheet_.class_sizes();
    Json::Array classes;
    for (Index c = 0; c < sizes.size(); ++c) {
        if (sheet_.has_class(c))
            classes.emplace_back(Json::Object{{"name", sheet_.classes()[c]}, {"count", sizes[c]}});
    }
    std::size_t labelled = 0;
    std::size_t skipped = 0;
    for (Index d = 0; d < corpus_.size(); ++d) {
        labelled += sheet_.is_labelled(d) ? 1 : 0;
        skipped += sheet_.is_skipped(d) ? 1 : 0;
    }
    const Follower::Status learning = learning_.status();
    const Follower::Status writing = writing_.status();
    return {{"input", corpus_.name},
            {"output", output_.string()},
            {"documents", corpus_.size()},
            {"labelled", labelled},
            {"skipped", skipped},
            {"classes", std::move(classes)},
            {"has_map", corpus_.topics.size() > 0},
            {"last", ledger_.steps().empty() ? Json() : step_json(ledger_.steps().back())},
            {"busy", learning.busy || writing.busy},
            {"failure", writing.failure.empty() ? learning.failure : writing.failure},
            {"curve", curve_json(learner_.review()->curve)},
            {"doubts", doubts().size()}};
}

std::size_t Workbench::finish() {
    learning_.stop();
    writing_.stop();
    return write_labels(corpus_, sheet_, output_, ledger_);
}

}  // namespace lexatlas::label
