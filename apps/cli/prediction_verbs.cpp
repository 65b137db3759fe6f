#include "apps/cli/job.hpp"
#include "apps/cli/shared_options.hpp"
#include "apps/cli/verbs.hpp"
#include "pipeline/evaluation.hpp"
#include "pipeline/result_rows.hpp"
#include "views/evaluation_views.hpp"

namespace lexatlas::cli {
namespace {

/// `--reject` and `--reject-rate`.
struct RejectOptions {
    bool wanted = false;
    std::optional<double> given{};

    void add_to(CommandLine& command_line, std::string help) {
        command_line.flag("reject", std::move(help), wanted);
        command_line.option("reject-rate", "X",
                            "the share of documents like those trained on to reject; default: 0.05",
                            [this](const Value& value) { given = value.not_negative(); });
    }

    /// Once the command line is parsed.
    [[nodiscard]] std::optional<double> rate() const {
        return wanted ? given.value_or(Rejector::usual_rate) : given;
    }
};

}  // namespace

void run_predict(Arguments arguments) {
    CommandLine command_line(
        "lexatlas predict topics.model new.jsonl -o labelled.csv\n\n"
        "Usage: lexatlas predict MODEL INPUT...\n"
        "Gives each document a label and a score.");
    Path output = "-";
    Input input;
    PredictOptions options;
    std::optional<double> min_score;
    add_output_option(command_line, "FILE", "JSON Lines, or CSV if it ends in .csv", output);
    command_line.option("top", "K", "also list the K best labels",
                        [&](const Value& value) { options.top = value.count(1); });
    command_line.option("min-score", "X", "answer \"unsure\" below it; `evaluate` helps to choose",
                        [&](const Value& value) { min_score = value.number(); });
    RejectOptions rejecting;
    rejecting.add_to(command_line, "give no label to a document that is of none of the classes");
    command_line.flag("explain",
                      "list the words that decided, and with meaning the nearest examples",
                      options.explain);
    add_stored_meaning_options(command_line, options.meaning);
    add_input_options(command_line, input);
    Job job(command_line);
    const Path model = take_model_and_inputs(command_line.parse(arguments), output, input);
    options.reject = rejecting.rate();

    job.files().reads(model);
    OutputFile& file = job.files().writes(output);
    Context& context = job.start(input, {.meaning = options.meaning});
    const Predictor predictor = Predictor::load(ModelReader(model));
    predictor.predict(input, options,
                      PredictionWriter(file, predictor, input.keep_fields, options, min_score),
                      context);
    file.commit();
    job.finish();
}

void run_evaluate(Arguments arguments) {
    CommandLine command_line(
        "lexatlas evaluate topics.model test.jsonl\n\n"
        "Usage: lexatlas evaluate MODEL INPUT...\n"
        "Compares a model's predictions with the documents' labels.");
    Path output = "-";
    Input input;
    bool json = false;
    add_output_option(command_line, "FILE", "text, or JSON if it ends in .json", output);
    command_line.flag("json", "all figures and the confusion matrix, as JSON", json);
    Path page_path;
    command_line.option("html", "FILE",
                        "also write a page with the confusion matrix and the worst mistakes",
                        [&](const Value& value) { page_path = value.text; });
    std::vector<double> precisions{0.9, 0.95, 0.99};
    command_line.option("precision", "LIST",
                        "find the --min-score that reaches each; default: 0.9,0.95,0.99",
                        [&](const Value& value) {
                            precisions.clear();
                            for (const Value& one : value.list())
                                precisions.push_back(one.fraction());
                        });
    RejectOptions rejecting;
    rejecting.add_to(command_line, "also say what `predict --reject` would answer");
    MeaningOptions meaning;
    add_stored_meaning_options(command_line, meaning);
    add_input_options(command_line, input);
    Job job(command_line);
    const Path model = take_model_and_inputs(command_line.parse(arguments), output, input);

    job.files().reads(model);
    OutputFile& file = job.files().writes(output);
    OutputFile* const page = job.files().may_write(page_path);
    Context& context = job.start(input, {.meaning = meaning});
    const Predictor predictor = Predictor::load(ModelReader(model));
    if (page && predictor.classes().empty())
        throw UsageError("--html is for classifiers, and this model gives values");
    Evaluation evaluation =
        evaluate(predictor, input, {.meaning = meaning, .reject = rejecting.rate()}, context);
    evaluation.wanted_precisions = precisions;
    if (page) {
        write_evaluation_page(evaluation, *page);
        page->commit();
    }
    file.write(json || file.has_extension(".json") ? evaluation.to_json().dump() + '\n'
                                                   : evaluation_text(evaluation));
    file.commit();
    job.finish();
}

}  // namespace lexatlas::cli
