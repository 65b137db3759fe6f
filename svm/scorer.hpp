#pragma once

#include <functional>

#include "compute/context.hpp"
#include "core/model_file.hpp"
#include "svm/examples.hpp"
#include "svm/selection/folds.hpp"

namespace lexatlas {

/// A trained machine with one output for each class, or a single one.
class Scorer {
public:
    /// Gets a row's outputs, on any thread.
    using Sink = std::function<void(std::size_t row, std::span<const double> outputs)>;

    virtual ~Scorer() = default;

    /// That of the model file.
    [[nodiscard]] virtual std::string_view kind() const = 0;
    [[nodiscard]] virtual std::size_t outputs() const = 0;
    [[nodiscard]] virtual Json settings() const = 0;
    virtual void save(ModelWriter& model) const = 0;
    virtual void score_on(Device& device, const Rows& rows, const Sink& sink) const = 0;
    [[nodiscard]] virtual Work scoring_work(std::size_t rows) const = 0;

    virtual void score(const Features& features, const Sink& sink, Context& context) const;
    [[nodiscard]] Scores score_all(const Rows& rows, Device& device) const;
};

/// The values that a search or a validation chooses among. A solver uses those that it knows.
struct Setting {
    double cost = 1;
    double gamma = 0;
    /// How much of a naive Bayes classifier is added to a linear one, in that one's own spread.
    double blend = 0;

    bool operator==(const Setting&) const = default;
};

/// A document that has no label, and the class that it is taken to have.
struct Guess {
    Index row;
    Index class_number;
};

struct Trained {
    std::shared_ptr<const Scorer> scorer{};
    /// Factors on the features, after which a row gets length 1 again. Empty: none.
    std::vector<float> feature_weights{};
    std::vector<double> objectives{};  ///< Per output.
    Json::Object facts{};              ///< How the solver ended.
    std::vector<Guess> guesses{};      ///< Those that it was fitted to besides the examples.
};

/// One solver, on one set of examples.
class Trainer {
public:
    virtual ~Trainer() = default;

    /// For each setting: the outputs for each fold's rows in turn, from a machine trained without
    /// them.
    virtual std::vector<Scores> validate(const Folds& folds, std::span<const Setting> settings) = 0;
    /// On all the examples.
    virtual Trained fit(const Setting& setting) = 0;
};

}  // namespace lexatlas
