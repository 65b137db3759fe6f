#pragma once

#include <optional>

#include "core/model_file.hpp"

namespace lexatlas {

/// What speaks for a document being of one of a model's classes.
struct Familiarity {
    /// The best class's margin less the mean margin. Probabilities would not do: they sum to 1,
    /// however little any class fits.
    double lead = 0;
    /// The cosine to the nearest example by meaning, or 0 for a model that keeps none.
    double nearness = 0;

    /// From a machine's outputs. A single one is a class's margin, and minus the other's.
    static double lead_of(std::span<const double> outputs);
};

/// Tells documents of no class by how few of those held out in training were as unfamiliar, as in
/// conformal prediction (Vovk, Gammerman and Shafer 2005).
class Rejector {
public:
    static constexpr double usual_rate = 0.05;

    /// From at least one document that the model did not learn from.
    explicit Rejector(std::span<const Familiarity> held_out);

    /// Nothing unless the file has one.
    static std::optional<Rejector> load(const ModelReader& file);
    void save(ModelWriter& file) const;

    /// `rate` is the share of documents like those held out that it would reject.
    [[nodiscard]] bool rejects(Familiarity document, double rate) const;

private:
    Rejector() = default;
    [[nodiscard]] float level_of(Familiarity document) const;

    double nearness_weight_ = 0;  ///< Gives both parts the same spread.
    std::vector<float> levels_;   ///< Of those held out, ascending.
};

}  // namespace lexatlas
