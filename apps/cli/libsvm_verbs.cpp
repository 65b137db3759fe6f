// The lines that these print are LIBSVM's, word for word, since scripts read them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "apps/cli/libsvm_flags.hpp"
#include "apps/cli/verbs.hpp"
#include "pipeline/libsvm_scaling.hpp"

namespace lexatlas::cli {
namespace {

constexpr std::string_view laplace_note =
    "Prob. model for test data: target value = predicted value + z,\nz: Laplace distribution "
    "e^(-|z|/sigma)/(2sigma),sigma=";

std::string training_log(const LibsvmModel& model, const SvmParameters& parameters,
                         std::span<const Solution> solutions) {
    constexpr std::array<std::string_view, 5> equivalents{"nu", "C", "", "nu", "epsilon"};
    std::string text;
    std::size_t a = 0;
    std::size_t b = 1;
    for (const Solution& solution : solutions) {
        text += fmt::format("*\noptimization finished, #iter = {}\n", solution.iterations);
        const std::string_view name = equivalents.at(static_cast<std::size_t>(parameters.type));
        if (!name.empty() &&
            (parameters.type != SvmType::c_svc || parameters.cost_of(a) == parameters.cost_of(b))) {
            text += fmt::format("{} = {:f}\n", name, solution.equivalent);
        }
        text += fmt::format("obj = {:f}, rho = {:f}\nnSV = {}, nBSV = {}\n", solution.objective,
                            solution.rho, solution.support_vectors, solution.bounded);
        if (++b == model.labels.size()) b = ++a + 1;
    }
    if (model.machine.laplace_scale)
        text += fmt::format("{} {:g}\n", laplace_note, *model.machine.laplace_scale);
    if (classifies(parameters.type))
        text += fmt::format("Total nSV = {}\n", model.machine.expansion().columns.size());
    return text;
}

std::string validation_log(SvmType type, const LibsvmScores& scores) {
    if (!regresses(type))
        return fmt::format("Cross Validation Accuracy = {:g}%\n", scores.percent());
    return fmt::format(
        "Cross Validation Mean squared error = {:g}\nCross Validation Squared correlation "
        "coefficient = {:g}\n",
        scores.mean_squared_error, scores.squared_correlation);
}

std::string prediction_log(const KernelMachine& machine, bool probability,
                           const LibsvmScores& scores) {
    std::string text;
    if (!probability && (machine.gives_probabilities() || machine.laplace_scale)) {
        text += "Model supports probability estimates, but disabled in prediction.\n";
    }
    if (probability && machine.laplace_scale)
        text += fmt::format("{}{:g}\n", laplace_note, *machine.laplace_scale);
    if (!regresses(machine.type)) {
        return text + fmt::format("Accuracy = {:g}% ({}/{}) (classification)\n", scores.percent(),
                                  scores.correct, scores.total);
    }
    return text + fmt::format(
                      "Mean squared error = {:g} (regression)\nSquared correlation coefficient = "
                      "{:g} (regression)\n",
                      scores.mean_squared_error, scores.squared_correlation);
}

/// Returns the labels predicted.
std::vector<double> write_predictions(const LibsvmModel& model, const Rows& rows,
                                      bool probabilities, OutputFile& file, Context& context) {
    std::vector<double> labels(rows->shape().rows);
    std::vector<std::string> lines(labels.size());
    const auto record = [&](std::size_t row, const Verdict& verdict) {
        labels[row] = libsvm_label(model.machine.type, model.labels, verdict);
        lines[row] = probabilities ? fmt::format("{:.17g} {:g}\n", labels[row],
                                                 fmt::join(verdict.probabilities, " "))
                                   : fmt::format("{:.17g}\n", labels[row]);
    };
    model.machine.predict(rows, probabilities, record, context);
    if (probabilities) {
        file.write(model.labels.empty() ? "label normal outlier\n"
                                        : fmt::format("labels {}\n", fmt::join(model.labels, " ")));
    }
    file.write_items(lines.size(), [&](std::size_t row, std::string& text) { text += lines[row]; });
    file.commit();
    return labels;
}

Interval interval_of(const std::string& flag, LibsvmArguments& arguments) {
    const double lower = arguments.value_of(flag).number();
    return {.lower = lower, .upper = arguments.value_of(flag).number()};
}

}  // namespace

void run_svm_train(Arguments all) {
    LibsvmArguments arguments(
        all, std::string("lexatlas svm-train -c 4 -g 0.5 train.libsvm rbf.model\n\n"
                         "Usage: svm-train [options] training_set_file [model_file]") +
                 TrainFlags::help);
    TrainFlags flags{.quiet = std::ranges::count(all, "--quiet") > 0};
    for (std::string flag; !(flag = arguments.next_flag()).empty();) flags.take(flag, arguments);
    std::vector<Path> files = arguments.files(1, 2);
    if (files.size() == 1) files.emplace_back(files[0].filename().string() + ".model");
    Job& job = arguments.job();
    job.files().reads(files[0]);
    OutputFile* const output = flags.folds == 0 ? &job.files().writes(files[1]) : nullptr;

    Context& context = job.start();
    const LibsvmProblem problem =
        read_problem(files[0], flags.settings, std::max<std::size_t>(flags.folds, 1), context);
    const SvmParameters& parameters = problem.parameters();
    if (output) {
        const auto [model, solutions] = problem.train(context);
        job.write([&] { model.write(*output); });
        output->commit();
        if (!flags.quiet) print(training_log(model, parameters, solutions));
    } else {
        const auto predictions = problem.cross_validate({&parameters, 1}, flags.folds, context);
        print(validation_log(parameters.type, {predictions.front(), problem.data().labels}));
    }
    job.finish({{"C", parameters.cost}, {"gamma", parameters.kernel.gamma}});
}

void run_svm_predict(Arguments all) {
    LibsvmArguments arguments(all,
                              "lexatlas svm-predict test.libsvm rbf.model predicted.txt\n\n"
                              "Usage: svm-predict [options] test_file model_file output_file\n"
                              "  -b 0|1   write probabilities\n"
                              "  -q       print nothing");
    bool probability = false;
    bool quiet = std::ranges::count(all, "--quiet") > 0;
    for (std::string flag; !(flag = arguments.next_flag()).empty();) {
        if (flag != "-b" && flag != "-q") arguments.refuse(flag);
        if (flag == "-b") probability = arguments.value_of(flag).count(0, 1) == 1;
        quiet = quiet || flag == "-q";
    }
    const std::vector<Path> files = arguments.files(3, 3);
    Job& job = arguments.job();
    for (const Path& path : {files[0], files[1]}) job.files().reads(path);
    OutputFile& output = job.files().writes(files[2]);

    Context& context = job.start();
    const double start = context.journal.now();
    const LibsvmModel model = LibsvmModel::read(files[1]);
    context.journal.record("load", "cpu", start);
    const KernelMachine& machine = model.machine;
    if (probability && !machine.gives_probabilities() && !machine.laplace_scale) {
        throw Error(fmt::format("{}: the model gives no probabilities; train it with -b 1",
                                files[1].string()));
    }
    const Work per_row = machine.scoring_work(1);
    const auto forecast = [&](const InputSize& size) {
        return Work{.core_seconds = size.documents * per_row.core_seconds,
                    .gpu_cores = per_row.gpu_cores};
    };
    const LibsvmData data = LibsvmData::read(files[0], forecast, context);
    const auto labels = write_predictions(
        model, data.vectors, probability && machine.gives_probabilities(), output, context);
    if (!quiet) print(prediction_log(machine, probability, {labels, data.labels}));
    job.finish();
}

void run_svm_scale(Arguments all) {
    LibsvmArguments arguments(all,
                              "lexatlas svm-scale -s ranges.txt train.libsvm > scaled.libsvm\n\n"
                              "Usage: svm-scale [options] data_filename\n"
                              "  -l LOWER, -u UPPER   the features' range; default: -1 to 1\n"
                              "  -y LOWER UPPER       scale the labels too\n"
                              "  -s FILE              save the ranges\n"
                              "  -r FILE              use saved ranges");
    RangeScaling scaling;
    Path save;
    Path restore;
    for (std::string flag; !(flag = arguments.next_flag()).empty();) {
        if (flag == "-l" || flag == "-u") {
            (flag == "-l" ? scaling.wanted.lower : scaling.wanted.upper) =
                arguments.value_of(flag).number();
        } else if (flag == "-s" || flag == "-r") {
            (flag == "-s" ? save : restore) = arguments.value_of(flag).text;
        } else if (flag == "-y") {
            scaling.wanted_labels = interval_of(flag, arguments);
        } else {
            arguments.refuse(flag);
        }
    }
    for (const Interval& range : {scaling.wanted, scaling.wanted_labels.value_or(scaling.wanted)}) {
        if (range.lower >= range.upper)
            throw UsageError("a lower limit must be below its upper limit");
    }
    if (!save.empty() && !restore.empty()) throw UsageError("-s and -r cannot be used together");
    const std::vector<Path> files = arguments.files(1, 1);
    Job& job = arguments.job();
    for (const Path& path : {files[0], restore}) job.files().reads(path);
    OutputFile* const ranges = job.files().may_write(save);

    Context& context = job.start();
    const LibsvmRecords records(files[0]);
    scaling.measure(records);
    if (!restore.empty()) scaling.restore(restore, context.journal);
    if (ranges) {
        scaling.save(*ranges);
        ranges->commit();
    }
    OutputFile output("-");
    scaling.apply(records, output, context.journal);
    job.finish();
}

}  // namespace lexatlas::cli
