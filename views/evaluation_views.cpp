#include "views/evaluation_views.hpp"

#include <fmt/format.h>

#include "core/statistics.hpp"
#include "core/strings.hpp"
#include "views/pages.hpp"
#include "views/text_table.hpp"

namespace lexatlas {
namespace {

std::string as_percent(double share) {
    return fmt::format("{:.1f}%", 100 * share);
}

/// Accuracy against the share answered, and the thresholds for the wanted precisions.
std::string answering_text(const Evaluation& evaluation) {
    const std::vector<Evaluation::Coverage> cuts = evaluation.by_share();
    std::vector<TextRow> rows{{"answered", "accuracy", "--min-score"}};
    for (std::size_t i = 0; i < cuts.size(); i += 2) {
        const auto [min_score, coverage, precision] = cuts[cuts.size() - 1 - i];
        rows.push_back({as_percent(coverage), as_percent(precision), fmt::format("{}", min_score)});
    }
    std::string text = text_table(rows, ">") + '\n';
    for (std::size_t i = 0; const auto& cut : evaluation.thresholds()) {
        text += fmt::format("For a precision of {:g}%: ", 100 * evaluation.wanted_precisions[i++]);
        text += cut ? fmt::format("--min-score {}, which answers {}\n", cut->min_score,
                                  as_percent(cut->coverage))
                    : "no --min-score reaches it\n";
    }
    return text;
}

std::string rejection_text(const Evaluation::Rejection& counts) {
    std::string text;
    if (counts.known > 0) {
        text += fmt::format(
            "--reject answers {} of {} of the model's classes, {} of them rightly\n",
            as_percent(ratio(counts.kept, counts.known)), counted(counts.known, "document"),
            as_percent(ratio(counts.right, counts.kept)));
    }
    if (counts.outside > 0) {
        text += fmt::format("--reject turns away {} of {} of other classes\n",
                            as_percent(ratio(counts.caught, counts.outside)),
                            counted(counts.outside, "document"));
    }
    return text;
}

}  // namespace

std::string evaluation_text(const Evaluation& evaluation) {
    const std::string documents = counted(evaluation.documents, "document");
    if (evaluation.labels.empty()) {
        return fmt::format("Mean squared error {:.6g}, mean absolute error {:.6g}, on {}\n",
                           ratio(evaluation.squared_error, evaluation.documents),
                           ratio(evaluation.absolute_error, evaluation.documents), documents);
    }
    const auto fraction = [](double value) { return fmt::format("{:.3f}", value); };
    const auto grouped = [](std::size_t count) {
        return fmt::format("{}", fmt::group_digits(count));
    };
    const Tally& tally = evaluation.tally;

    std::vector<TextRow> rows{{"class", "precision", "recall", "F1", "documents"}};
    for (std::size_t c = 0; c < tally.classes().size(); ++c) {
        const auto [right, predicted, truly] = tally.classes()[c];
        if (predicted + truly == 0) continue;
        rows.push_back({evaluation.labels[c], fraction(ratio(right, predicted)),
                        fraction(ratio(right, truly)), fraction(tally.classes()[c].f1()),
                        grouped(std::lround(truly))});
    }
    std::string text = text_table(rows, "<>");

    rows = {{"truly", "taken for", "documents"}};
    for (const auto& [pair, count] : evaluation.commonest_confusions(8))
        rows.push_back(
            {evaluation.labels[pair.first], evaluation.labels[pair.second], grouped(count)});
    if (rows.size() > 1) text += '\n' + text_table(rows, "<<>");

    rows = {{"--min-score", "coverage", "precision"}};
    for (const auto [min_score, coverage, precision] : evaluation.coverage())
        rows.push_back(
            {fmt::format("{:.2f}", min_score), as_percent(coverage), as_percent(precision)});
    text += '\n' + text_table(rows, ">") + '\n' + answering_text(evaluation);
    if (evaluation.rejection) text += rejection_text(*evaluation.rejection);

    text += fmt::format("\nAccuracy {:.2f}%", 100 * tally.accuracy());
    if (evaluation.multi_label)
        text += " (all labels right), micro F1 " + fraction(tally.micro_f1());
    text += ", macro F1 " + fraction(tally.macro_f1());
    if (evaluation.calibrated)
        text += ", calibration error " + fraction(evaluation.calibration_error());
    return fmt::format("{}, on {}\n", text, documents);
}

void write_evaluation_page(const Evaluation& evaluation, OutputFile& file) {
    Json::Array mistakes;
    for (const auto& [id, text, truth, predicted, score] : evaluation.mistakes)
        mistakes.emplace_back(Json::Object{{"id", id},
                                           {"text", text},
                                           {"truth", truth},
                                           {"predicted", predicted},
                                           {"score", score}});
    Json::Object data = evaluation.to_json().members();
    data.emplace_back("multiLabel", evaluation.multi_label);
    data.emplace_back("mistakes", std::move(mistakes));
    write_page(evaluation_page, file, [&] { file.write(page_json(std::move(data))); });
}

}  // namespace lexatlas
