#pragma once

#include <memory>

#include "lexatlas/documents.hpp"
#include "lexatlas/settings.hpp"

namespace lexatlas {

struct Answers {
    /// Per document: its class, by its place in `Model::classes`. A model of several labels gives
    /// all that apply, the best first. Empty for regression.
    std::vector<std::vector<std::uint32_t>> classes{};
    /// Documents x classes: probabilities if the model is calibrated, and else margins. For
    /// regression, each document's value.
    std::vector<double> scores{};
};

/// A classifier or regressor: what `lexatlas train` makes.
class [[gnu::visibility("default")]] Model {
public:
    static Model train(const Documents& documents, const ModelSettings& settings = {},
                       const RunSettings& run = {});
    static Model load(const std::filesystem::path& path);
    void save(const std::filesystem::path& path) const;

    [[nodiscard]] Answers predict(const Documents& documents, const RunSettings& run = {}) const;

    /// Empty for regression.
    [[nodiscard]] std::vector<std::string> classes() const;
    [[nodiscard]] bool is_calibrated() const;
    [[nodiscard]] bool is_multi_label() const;
    /// As JSON: the settings in force, and under "training" the held-out figures.
    [[nodiscard]] std::string describe() const;

private:
    struct State;
    std::shared_ptr<const State> state_;

    Model() = default;
};

}  // namespace lexatlas
