#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lexatlas {

struct EvaluationSettings {
    /// Each gets the least score that reaches it.
    std::vector<double> precisions{0.9, 0.95, 0.99};
    /// The rate, to also say what `Model::predict_or_reject` would answer.
    std::optional<double> reject{};
};

struct WrongAnswer {
    std::string id{};  ///< For documents from memory: the place among them, from 1.
    std::vector<std::string> labels{};
    std::string predicted{};
    double score = 0;
    std::string text{};  ///< Its opening.
};

/// What `lexatlas evaluate` finds.
class [[gnu::visibility("default")]] EvaluationReport {
public:
    /// As the command prints it,
    [[nodiscard]] std::string text() const;
    /// and with --json.
    [[nodiscard]] std::string json() const;
    /// The 100 surest, the surest first.
    [[nodiscard]] std::vector<WrongAnswer> mistakes() const;
    /// The page of --html, for a classifier.
    void write_page(const std::filesystem::path& path) const;

private:
    friend class Model;
    struct State;
    std::shared_ptr<const State> state_;

    EvaluationReport() = default;
};

}  // namespace lexatlas
