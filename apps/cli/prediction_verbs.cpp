#include "apps/cli/job.hpp"
#include "apps/cli/shared_options.hpp"
#include "apps/cli/verbs.hpp"
#include "pipeline/evaluation.hpp"
#include "pipeline/result_rows.hpp"

namespace lexatlas::cli {

void run_predict(Arguments arguments) {
    CommandLine command_line(
        "lexatlas predict topics.model new.jsonl -o labelled.csv\n\n"
        "Usage: lexatlas predict MODEL INPUT...\n"
        "Gives each document a label and a score.");
    Path output = "-";
    Input input;
    std::size_t top = 0;
    add_output_option(command_line, "FILE", "JSON Lines, or CSV if it ends in .csv", output);
    command_line.option("top", "K", "also list the K best labels",
                        [&](const Value& value) { top = value.count(1); });
    add_input_options(command_line, input);
    Job job(command_line);
    const Path model = take_model_and_inputs(command_line.parse(arguments), output, input);

    OutputFile file(output, with(input.paths, model));
    Context& context = job.start(with(input.paths, model));
    const Predictor predictor = Predictor::load(ModelReader(model));
    predictor.predict(input, LabelUse::ignored, top,
                      PredictionWriter(file, predictor, input.keep_fields, top), context);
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
    add_output_option(command_line, "FILE", "default: standard output", output);
    command_line.flag("json", "all figures and the confusion matrix, as JSON", json);
    add_input_options(command_line, input);
    Job job(command_line);
    const Path model = take_model_and_inputs(command_line.parse(arguments), output, input);

    OutputFile file(output, with(input.paths, model));
    Context& context = job.start(with(input.paths, model));
    const Evaluation evaluation = evaluate(Predictor::load(ModelReader(model)), input, context);
    file.write(json ? evaluation.to_json().dump() + '\n' : evaluation.to_text());
    file.commit();
    job.finish();
}

}  // namespace lexatlas::cli
