#include "apps/cli/libsvm_flags.hpp"

#include <fmt/format.h>

#include <cmath>

#include "apps/cli/terminal.hpp"

namespace lexatlas::cli {

LibsvmArguments::LibsvmArguments(Arguments arguments, std::string usage)
    : usage_(std::move(usage)), command_line_(usage_), job_(command_line_) {
    std::vector<std::string> ours;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::string& argument = arguments[i];
        if (!argument.starts_with("--")) {
            rest_.push_back(argument);
            continue;
        }
        ours.push_back(argument);
        const bool takes_value = argument != "--quiet" && argument != "--help" &&
                                 argument.find('=') == std::string::npos;
        if (takes_value && i + 1 < arguments.size()) ours.push_back(arguments[++i]);
    }
    command_line_.parse(ours);
    // LIBSVM's programs print nothing on standard error, and grid.py never reads it.
    job_.be_quiet();
}

std::string LibsvmArguments::next_flag() {
    if (rest_.empty() || rest_.front().size() < 2 || !rest_.front().starts_with('-')) return {};
    return value_of({}).text;
}

Value LibsvmArguments::value_of(const std::string& flag) {
    if (rest_.empty()) throw UsageError(fmt::format("{} needs a value; see --help", flag));
    Value value{.option = flag, .text = std::move(rest_.front())};
    rest_.pop_front();
    return value;
}

void LibsvmArguments::refuse(const std::string& flag) const {
    throw UsageLines(fmt::format("unknown option {}\n{}", printable(flag), usage_));
}

std::vector<Path> LibsvmArguments::files(std::size_t least, std::size_t most) {
    if (rest_.size() < least || rest_.size() > most) {
        throw UsageLines(
            fmt::format("{} after the options\n{}", counted(rest_.size(), "file name"), usage_));
    }
    return {rest_.begin(), rest_.end()};
}

const char* const TrainFlags::help = R"(
  -s TYPE      0 C-SVC (the default), 1 nu-SVC, 2 one-class, 3 epsilon-SVR, 4 nu-SVR
  -t KERNEL    0 linear, 1 polynomial, 2 RBF (the default), 3 sigmoid, 4 precomputed
  -d DEGREE    default: 3
  -g GAMMA     default: 1 / the number of features
  -r COEF0     default: 0
  -c COST      default: 1
  -n NU        default: 0.5
  -p EPSILON   the error that epsilon-SVR ignores; default: 0.1
  -e EPSILON   the tolerance; default: 0.001
  -b 0|1       fit probabilities
  -wI WEIGHT   a factor on C for the class labelled I
  -v FOLDS     cross-validate
  -q           print nothing but the cross-validation's result
  -m MB, -h 0|1   accepted, with no effect: --memory sets the memory)";

void TrainFlags::take(const std::string& flag, LibsvmArguments& arguments) {
    if (flag == "-q") {
        quiet = true;
        return;
    }
    if (flag[1] != 'w' && (flag.size() != 2 || std::string_view("stdgrcnpebvmh").find(flag[1]) ==
                                                   std::string_view::npos)) {
        arguments.refuse(flag);
    }
    const Value value = arguments.value_of(flag);
    SvmParameters& parameters = settings.parameters;
    switch (flag[1]) {
        case 's': parameters.type = static_cast<SvmType>(value.count(0, 4)); break;
        case 't': parameters.kernel.type = static_cast<KernelType>(value.count(0, 4)); break;
        case 'd': parameters.kernel.degree = static_cast<int>(value.count()); break;
        case 'g': parameters.kernel.gamma = value.not_negative(); break;
        case 'r': parameters.kernel.coef0 = value.number(); break;
        case 'c': parameters.cost = value.positive(); break;
        case 'n': parameters.nu = value.fraction(); break;
        case 'p': parameters.epsilon = value.not_negative(); break;
        case 'e': parameters.tolerance = value.positive(); break;
        case 'b': settings.probability = value.count(0, 1) == 1; break;
        case 'v': folds = value.count(2); break;
        case 'w': {
            const Value label{.option = flag, .text = flag.substr(2)};
            if (label.number() != std::trunc(label.number()) ||
                std::abs(label.number()) > INT32_MAX)
                label.refuse("a class's label");
            settings.weights.emplace_back(static_cast<int>(label.number()), value.not_negative());
            break;
        }
        default: std::ignore = value.not_negative();
    }
}

LibsvmProblem read_problem(const Path& path, const LibsvmSettings& settings, std::size_t fits,
                           Context& context) {
    const auto forecast = [&](const InputSize& size) {
        return training_forecast(size.documents, fits * (settings.probability ? 4 : 1));
    };
    return {LibsvmData::read(path, forecast, context), settings, context.journal};
}

}  // namespace lexatlas::cli
