#include "pipeline/learning/draft.hpp"

#include "compute/cpu/features.hpp"
#include "svm/linear/linear_trainer.hpp"

namespace lexatlas {
namespace {

/// With a column for each of `classes`.
Examples examples_from(const Pile& pile, const Labelled& labelled, std::span<const Index> classes) {
    return {.features = pile.features_of(labelled.documents),
            .classes = transpose(select_rows(transpose(labelled.classes), classes)),
            .weights = labelled.weights,
            .multi_label = labelled.classes.nonzeros() > labelled.size()};
}

std::unique_ptr<Trainer> trainer_for(const Pile& pile, const Examples& examples, Context& context) {
    return make_linear_trainer(examples,
                               {.tolerance = LinearOptions::text_tolerance,
                                .tuned_for_text = pile.featurizer().words().has_value()},
                               context);
}

/// What `train` starts from: naive Bayes helps where there are only words.
Setting setting_for(const Pile& pile, const Examples& examples) {
    const bool blends =
        pile.featurizer().words() && !examples.features.dense && !examples.multi_label;
    return {.blend = blends ? 1.0 : 0.0};
}

/// In the columns of `classes`. A label gives way only if it is unlikely, and no document has it
/// beside one that is added: a document that lacks a label is no reason to doubt the others.
Doubt doubt_of(const Suspect& suspect, std::span<const double> scores, const SparseMatrix& classes,
               const SparseMatrix& members) {
    constexpr double sure = 0.75;
    const std::span<const Index> own = classes.row(suspect.row).columns;
    Doubt doubt{.document = suspect.row, .score = suspect.score};
    for (Index c = 0; c < scores.size(); ++c) {
        if (scores[c] >= sure && std::ranges::count(own, c) == 0) doubt.added.push_back(c);
    }
    std::ranges::stable_sort(doubt.added, std::greater{}, [&](Index c) { return scores[c]; });
    for (const Index c : own) {
        const auto excludes = [&](Index other) {
            return dot(members.row(c), members.row(other)) == 0;
        };
        if (scores[c] <= 1 - sure && std::ranges::any_of(doubt.added, excludes))
            doubt.dropped.push_back(c);
    }
    return doubt;
}

}  // namespace

void Labelled::add(Index document, std::span<const Index> own, float weight) {
    std::vector<Index> sorted(own.begin(), own.end());
    std::ranges::sort(sorted);
    for (const Index c : sorted) {
        classes.push(c, 1);
        classes.width = std::max<std::size_t>(classes.width, c + 1);
    }
    classes.end_row();
    documents.push_back(document);
    weights.push_back(weight);
}

Labelled Labelled::select(std::span<const Index> rows) const {
    Labelled some;
    for (const Index row : rows) some.add(documents[row], classes.row(row).columns, weights[row]);
    return some;
}

std::vector<Index> Labelled::classes_present() const {
    const std::vector<double> sizes = column_totals(classes);
    std::vector<Index> present = sequence(sizes.size());
    std::erase_if(present, [&](Index c) { return sizes[c] == 0; });
    return present;
}

std::optional<Draft> Draft::fit(const Pile& pile, const Labelled& labelled, Context& context) {
    Draft draft;
    draft.classes_ = labelled.classes_present();
    if (draft.classes_.size() < 2) return std::nullopt;
    const Examples examples = examples_from(pile, labelled, draft.classes_);
    Trained trained = trainer_for(pile, examples, context)->fit(setting_for(pile, examples));
    draft.model_ = std::static_pointer_cast<const LinearModel>(trained.scorer);
    draft.term_weights_ = std::move(trained.feature_weights);
    return draft;
}

Features Draft::weighed(Features features) const {
    if (!term_weights_.empty()) {
        features.sparse = host_rows(cpu::weigh(copy_of(features.sparse->host().sparse()),
                                               {.sublinear = false, .idf = term_weights_}));
    }
    return features;
}

Scores Draft::margins_of(const Features& features) const {
    Scores outputs = model_->scores_of(weighed(features));
    if (outputs.width == classes_.size()) return outputs;
    Scores both{.width = 2};
    for (const double output : outputs.values)
        both.values.insert(both.values.end(), {-output, output});
    return both;
}

std::vector<Doubt> doubted_labels(const Pile& pile, const Labelled& labelled, Context& context) {
    const std::vector<Index> classes = labelled.classes_present();
    if (classes.size() < 2) return {};
    const Examples examples = examples_from(pile, labelled, classes);
    Ties ties;
    for (const Index d : labelled.documents) ties.groups.push_back(pile.original_of(d));
    const auto trainer = trainer_for(pile, examples, context);
    Validation validation(examples, *trainer,
                          split_at_random(examples, ties, 5, examples.size(), context.seed));
    if (validation.split().folds.empty()) return {};
    const Setting setting = setting_for(pile, examples);
    validation.try_settings({&setting, 1});
    const HeldOut held_out = validation.held_out(setting);

    const DecisionRule rule(held_out, /*shifts=*/false);
    const SparseMatrix members = transpose(examples.classes);
    std::vector<Doubt> doubts;
    for (const Suspect& suspect : find_suspects(held_out, rule)) {
        const auto place = std::ranges::find(held_out.rows, suspect.row) - held_out.rows.begin();
        Doubt& doubt = doubts.emplace_back(
            doubt_of(suspect, rule.scores(held_out.scores.row(place)), examples.classes, members));
        doubt.document = labelled.documents[doubt.document];
        for (Index& c : doubt.added) c = classes[c];
        for (Index& c : doubt.dropped) c = classes[c];
    }
    return doubts;
}

}  // namespace lexatlas
