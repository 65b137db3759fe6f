#include "pipeline/library/evaluation.hpp"

#include "views/evaluation_views.hpp"

namespace lexatlas {

std::string EvaluationReport::text() const {
    return evaluation_text(state_->evaluation);
}

std::string EvaluationReport::json() const {
    return state_->evaluation.to_json().dump();
}

std::vector<WrongAnswer> EvaluationReport::mistakes() const {
    const Evaluation& evaluation = state_->evaluation;
    std::vector<WrongAnswer> answers;
    for (const auto& [id, text, truth, predicted, score] : evaluation.mistakes) {
        answers.push_back(
            {.id = id, .predicted = evaluation.labels[predicted], .score = score, .text = text});
        for (const Index c : truth) answers.back().labels.push_back(evaluation.labels[c]);
    }
    return answers;
}

void EvaluationReport::write_page(const Path& path) const {
    if (state_->evaluation.labels.empty())
        throw UsageError("the page is for classifiers, and this model gives values");
    OutputFile file(path);
    write_evaluation_page(state_->evaluation, file);
    file.commit();
}

}  // namespace lexatlas
