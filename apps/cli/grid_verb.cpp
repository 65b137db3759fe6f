// LIBSVM's grid.py: its flags, its order of cells and its output, but all cells in one batch.
#include <fmt/format.h>

#include <cmath>
#include <map>

#include "apps/cli/libsvm_flags.hpp"
#include "apps/cli/verbs.hpp"
#include "corpora/io/text.hpp"
#include "corpora/vectors/libsvm_lines.hpp"
#include "views/search_views.hpp"

namespace lexatlas::cli {
namespace {

constexpr std::string_view usage = R"(lexatlas svm-grid -log2c -1,5,2 -log2g -5,1,2 train.libsvm

Usage: svm-grid [grid options] [svm-train options] dataset
  -log2c BEGIN,END,STEP | null   default: -5,15,2
  -log2g BEGIN,END,STEP | null   default: 3,-15,-2
  -v FOLDS           default: 5
  -out FILE | null   default: dataset.out
  -resume [FILE]     skip the cells that an earlier output file has
  -png FILE          the picture is an SVG heat map, so its name gets .svg; default: dataset.svg
  -gnuplot null      draw no picture
  -svmtrain PATH     accepted, with no effect)";

/// As Python prints a float.
std::string python_float(double value) {
    const std::string text = fmt::format("{}", value);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

/// A power of two, as grid.py spells it. Empty where that parameter is not searched.
using Exponent = std::string;
using Cell = std::pair<Exponent, Exponent>;

double power_of(const Exponent& exponent, double otherwise = 0) {
    return exponent.empty() ? otherwise : std::exp2(parse_number(exponent).value_or(0));
}

/// The middle first, then the halves in turn, each in that same order.
std::vector<Exponent> middle_first(std::span<const Exponent> values) {
    if (values.empty()) return {};
    const std::size_t middle = values.size() / 2;
    const std::vector<Exponent> lower = middle_first(values.first(middle));
    const std::vector<Exponent> upper = middle_first(values.subspan(middle + 1));
    std::vector<Exponent> order{values[middle]};
    for (std::size_t i = 0; i < lower.size(); ++i) {
        order.push_back(lower[i]);
        if (i < upper.size()) order.push_back(upper[i]);
    }
    return order;
}

/// grid.py prints its own defaults as integers, and a user's values as floats.
std::vector<Exponent> exponents(const Value& value, bool is_default = false) {
    if (value.text == "null") return {{}};
    const std::vector<Value> parts = value.list();
    const double steps =
        parts.size() == 3 ? (parts[1].number() - parts[0].number()) / parts[2].number() : -1;
    if (std::isnan(steps) || steps < 0 || steps > 1000)
        value.refuse("null, or BEGIN,END,STEP such as -5,15,2");
    std::vector<Exponent> values;
    const double step = parts[2].number();
    double at = parts[0].number();
    while ((parts[1].number() - at) * step >= 0) {
        values.push_back(is_default ? fmt::format("{}", at) : python_float(at));
        at += step;
    }
    return middle_first(values);
}

/// The grid grows a row or a column at a time, whichever keeps it closer to square.
std::vector<Cell> cells_in_order(std::span<const Exponent> costs,
                                 std::span<const Exponent> gammas) {
    std::vector<Cell> cells;
    for (std::size_t c = 0, g = 0; c < costs.size() || g < gammas.size();) {
        const bool new_cost = c * gammas.size() < g * costs.size();
        for (std::size_t k = 0; k < (new_cost ? g : c); ++k)
            cells.emplace_back(costs[new_cost ? c : k], gammas[new_cost ? k : g]);
        ++(new_cost ? c : g);
    }
    return cells;
}

struct Score {
    Cell cell;
    double rate;
    bool resumed;
};

std::vector<Score> read_scores(std::string_view text) {
    std::vector<Score> scores;
    for_each_line(text, [&](std::string_view line) {
        std::map<std::string_view, double> fields;
        for (auto word = next_word(line); !word.empty(); word = next_word(line)) {
            const std::size_t equals = word.find('=');
            if (const auto number = parse_number(word.substr(equals + 1)))
                fields[word.substr(0, equals)] = *number;
        }
        const auto exponent = [&](std::string_view name) {
            return fields.contains(name) ? python_float(fields[name]) : "";
        };
        if (fields.contains("rate"))
            scores.push_back({.cell = {exponent("log2c"), exponent("log2g")},
                              .rate = fields["rate"],
                              .resumed = true});
    });
    return scores;
}

/// C and gamma, each in its own pattern, leaving out one that is not searched.
std::string describe(const Cell& cell, std::string_view cost, std::string_view gamma,
                     bool as_powers) {
    const auto part = [&](std::string_view pattern, const Exponent& exponent) {
        if (exponent.empty()) return std::string();
        return fmt::format(fmt::runtime(pattern),
                           as_powers ? python_float(power_of(exponent)) : exponent);
    };
    return part(cost, cell.first) + part(gamma, cell.second);
}

std::string progress_log(std::span<const Score> scores) {
    std::string text;
    const Score* best = scores.data();
    for (const Score& score : scores) {
        const bool simpler = score.cell.second == best->cell.second &&
                             power_of(score.cell.first) < power_of(best->cell.first);
        if (score.rate > best->rate || (score.rate == best->rate && simpler)) best = &score;
        text +=
            fmt::format("[{}] {}{} (best {}rate={})\n", score.resumed ? "resumed" : "local",
                        describe(score.cell, "{} ", "{} ", false), python_float(score.rate),
                        describe(best->cell, "c={}, ", "g={}, ", true), python_float(best->rate));
    }
    return text + describe(best->cell, "{} ", "{} ", true) + python_float(best->rate) + '\n';
}

struct GridFlags {
    std::vector<Exponent> costs = exponents({.option = "", .text = "-5,15,2"}, true);
    std::vector<Exponent> gammas = exponents({.option = "", .text = "3,-15,-2"}, true);
    TrainFlags train{.folds = 5};
    Path dataset;
    Path out;
    Path picture;
    Path resume;

    explicit GridFlags(LibsvmArguments& arguments) {
        const std::string title =
            arguments.rest().empty() ? "" : Path(arguments.rest().back()).filename().string();
        out = title + ".out";
        picture = title + ".svg";
        bool draw = true;
        for (std::string flag; !(flag = arguments.next_flag()).empty();) {
            if (flag == "-log2c" || flag == "-log2g") {
                (flag == "-log2c" ? costs : gammas) = exponents(arguments.value_of(flag));
            } else if (flag == "-out") {
                out = arguments.value_of(flag).text;
            } else if (flag == "-png") {
                picture = Path(arguments.value_of(flag).text).replace_extension(".svg");
            } else if (flag == "-gnuplot" || flag == "-svmtrain") {
                draw = arguments.value_of(flag).text != "null" && draw;
            } else if (flag == "-resume") {
                const bool named =
                    arguments.rest().size() > 1 && !arguments.rest().front().starts_with('-');
                resume = named ? arguments.value_of(flag).text : title + ".out";
            } else if (flag == "-c" || flag == "-g") {
                throw UsageError(fmt::format("{}: use -log2c and -log2g", flag));
            } else {
                train.take(flag, arguments);
            }
        }
        if (costs.front().empty() && gammas.front().empty())
            throw UsageError("-log2c and -log2g cannot both be null");
        if (regresses(train.settings.parameters.type))
            throw UsageError(
                "svm-grid scores by accuracy; for regression use `lexatlas train --search`");
        dataset = arguments.files(1, 1).front();
        if (!draw) picture.clear();
    }
};

SearchResult as_search(std::span<const Score> scores, const SvmParameters& base,
                       std::size_t folds) {
    SearchResult result{.folds = folds};
    for (const auto& [cell, rate, resumed] : scores) {
        result.cells.push_back({.cost = power_of(cell.first, base.cost),
                                .gamma = power_of(cell.second, base.kernel.gamma),
                                .score = rate / 100});
    }
    return result;
}

}  // namespace

void run_svm_grid(Arguments all) {
    LibsvmArguments arguments(all, std::string(usage));
    const GridFlags flags(arguments);
    JobFiles& files = arguments.job().files();
    files.reads(flags.dataset);
    OutputFile* const out = flags.out == "null" ? nullptr : &files.writes(flags.out);
    OutputFile* const picture = files.may_write(flags.picture);
    std::vector<Score> scores =
        flags.resume.empty() ? std::vector<Score>() : read_scores(read_text(flags.resume));

    std::vector<Cell> cells = cells_in_order(flags.costs, flags.gammas);
    std::erase_if(cells, [&](const Cell& cell) {
        return std::ranges::any_of(scores, [&](const Score& known) {
            return power_of(known.cell.first) == power_of(cell.first) &&
                   power_of(known.cell.second) == power_of(cell.second);
        });
    });
    Context& context = arguments.job().start();
    const LibsvmProblem problem = read_problem(flags.dataset, flags.train.settings,
                                               cells.size() * flags.train.folds, context);
    std::vector<SvmParameters> settings(cells.size(), problem.parameters());
    for (std::size_t i = 0; i < cells.size(); ++i) {
        settings[i].cost = power_of(cells[i].first, settings[i].cost);
        settings[i].kernel.gamma = power_of(cells[i].second, settings[i].kernel.gamma);
    }
    if (!cells.empty()) {
        for (std::size_t i = 0; const auto& predictions :
                                problem.cross_validate(settings, flags.train.folds, context)) {
            // grid.py sees the rate as svm-train prints it, to six digits.
            const std::string rate =
                fmt::format("{:g}", LibsvmScores(predictions, problem.data().labels).percent());
            scores.push_back(
                {.cell = cells[i++], .rate = parse_number(rate).value_or(0), .resumed = false});
        }
    }

    if (out) {
        for (const Score& score : scores)
            out->write(fmt::format("{}rate={}\n",
                                   describe(score.cell, "log2c={} ", "log2g={} ", false),
                                   python_float(score.rate)));
        out->commit();
    }
    if (picture) {
        picture->write(search_heat_map(as_search(scores, problem.parameters(), flags.train.folds)));
        picture->commit();
    }
    print(progress_log(scores));
    arguments.job().finish();
}

}  // namespace lexatlas::cli
