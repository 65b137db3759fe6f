#include "svm/selection/self_training.hpp"

#include "compute/schedule/sharing.hpp"
#include "core/statistics.hpp"
#include "features/encoder/projection.hpp"
#include "features/neighbours/graph.hpp"
#include "features/neighbours/search.hpp"
#include "svm/selection/guessing.hpp"

namespace lexatlas {
namespace {

/// More would cost time and teach little.
constexpr std::size_t most_unlabelled = 125'000;
/// Beside an example's. Some guesses are wrong, and the next fit must be free to disagree.
constexpr float weight_of_guess = 0.2F;

/// Documents x classes.
DenseMatrix scores_for(const Trained& trained, Features documents, std::size_t classes,
                       Context& context) {
    if (!trained.feature_weights.empty()) {
        documents.sparse = context.coordinator.cpu().features().weigh(
            documents.sparse, {.sublinear = false, .idf = trained.feature_weights});
    }
    DenseMatrix scores{.width = classes, .values = Buffer<float>(documents.rows() * classes)};
    const auto take = [&](std::size_t d, std::span<const double> outputs) {
        const std::array both{-outputs.front(), outputs.front()};
        std::ranges::transform(outputs.size() == classes ? outputs : both, scores.row(d).begin(),
                               [](double score) { return static_cast<float>(score); });
    };
    trained.scorer->score(documents, take, context);
    return scores;
}

/// Of the meaning that stands beside the words. Empty where there is none, or where a class would
/// have too few documents for their neighbours to be its own.
SparseMatrix graph_of(const Features& documents, std::size_t classes, Context& context) {
    constexpr std::size_t columns = 128;
    const std::size_t neighbours = std::min<std::size_t>(documents.rows() / classes / 8, 15);
    if (!documents.sparse || !documents.dense || neighbours < 3) return {};
    return keep(context, [&] {
        return from_leader(context.team, [&] {
            const DenseMatrix& vectors = *documents.dense->host().dense();
            const Rows projected =
                host_rows(Projection(vectors, columns, context.seed).apply(vectors));
            return symmetric_graph(neighbour_graph(projected, neighbours, 0, context));
        });
    });
}

class SelfTrainer final : public Trainer {
public:
    SelfTrainer(const Examples& examples, const Pool& pool, const LinearOptions& options,
                MakeTrainer make, Context& context)
        : examples_(examples),
          pool_(pool),
          options_(options),
          make_(std::move(make)),
          context_(context) {
        const std::size_t count = std::min(pool.unlabelled.size(), most_unlabelled);
        for (std::size_t i = 0; i < count; ++i) {
            const Index row = pool.unlabelled[pool.unlabelled.size() * i / count];
            if (!pool.documents.is_blank(row)) unlabelled_.push_back(row);
        }
        unlabelled_rows_ = pool.documents.select(unlabelled_);
        graph_ = graph_of(unlabelled_rows_, examples.classes.width, context);
    }

    std::vector<Scores> validate(const Folds& folds, std::span<const Setting> settings) override {
        std::vector<Scores> all(settings.size(), {.width = examples_.outputs()});
        for (const std::vector<Index>& fold : folds) {
            const Examples grown = with(guess(fold), {});
            const std::vector<Scores> some = make_(grown)->validate({fold}, settings);
            for (std::size_t s = 0; s < all.size(); ++s)
                std::ranges::copy(some[s].values, std::back_inserter(all[s].values));
        }
        return all;
    }

    Trained fit(const Setting& setting) override {
        std::vector<Guess> guesses = guess({});
        Trained trained = make_(with(guesses, {}))->fit(setting);
        trained.facts.emplace_back("guessed", guesses.size());
        trained.guesses = std::move(guesses);
        return trained;
    }

private:
    /// The examples, of which those held out weigh 0, and after them the names and the guesses.
    [[nodiscard]] Examples with(std::span<const Guess> guesses,
                                std::span<const Index> held_out) const {
        Examples grown = examples_;
        grown.weights = examples_.weights_without(held_out);
        std::vector<Index> rows = pool_.examples;
        const auto add = [&](std::span<const Guess> more, float weight) {
            for (const auto [row, class_number] : more) {
                rows.push_back(row);
                grown.classes.push(class_number, 1);
                grown.classes.end_row();
                grown.weights.push_back(weight);
            }
        };
        add(pool_.names, 1);
        add(guesses, weight_of_guess);
        if (!grown.counts.empty()) grown.counts.resize(rows.size(), 1);
        grown.features = pool_.documents.select(rows);
        return grown;
    }

    std::vector<Guess> guess(std::span<const Index> held_out) {
        std::vector<Guess> guesses;
        std::vector<double> sizes;
        if (unlabelled_.empty()) return guesses;
        for (const double share : {0.5, 0.7, 0.9}) {
            const Examples known = with(guesses, held_out);
            const Trained trained = make_linear_trainer(known, options_, context_)->fit({});
            DenseMatrix scores =
                scores_for(trained, unlabelled_rows_, known.classes.width, context_);
            standardise_scores(scores);
            if (sizes.empty() && known.size() - held_out.size() < 2 * known.classes.width)
                level_classes(scores);
            // A document is swayed by its neighbours, and by theirs.
            if (graph_.rows() > 0) scores = multiply(graph_, multiply(graph_, scores));
            standardise_scores(scores);
            if (sizes.empty()) sizes = expected_sizes(scores);
            fit_to_sizes(sizes, scores);
            guesses = surest(scores, unlabelled_, share);
        }
        return guesses;
    }

    const Examples& examples_;
    const Pool& pool_;
    LinearOptions options_;
    MakeTrainer make_;
    Context& context_;
    std::vector<Index> unlabelled_;
    Features unlabelled_rows_;
    SparseMatrix graph_;
};

}  // namespace

std::unique_ptr<Trainer> make_self_trainer(const Examples& examples, const Pool& pool,
                                           const LinearOptions& options, MakeTrainer make,
                                           Context& context) {
    return std::make_unique<SelfTrainer>(examples, pool, options, std::move(make), context);
}

}  // namespace lexatlas
