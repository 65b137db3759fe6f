#include "svm/libsvm/libsvm_model.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/names.hpp"
#include "core/random.hpp"
#include "corpora/io/text.hpp"
#include "corpora/vectors/libsvm_lines.hpp"

namespace lexatlas {
namespace {

double number_of(std::string_view word) {
    if (const auto number = parse_number(word)) return *number;
    throw Error(fmt::format("\"{}\" is not a finite number", printable(word)));
}

int integer_of(double number, int least) {
    if (number >= least && number <= INT32_MAX && number == std::trunc(number))
        return static_cast<int>(number);
    throw Error(fmt::format("{} stands where a whole number belongs", number));
}

/// The lines before "SV": a key, and its values.
class Header {
public:
    /// Takes the header off `text`.
    explicit Header(std::string_view& text) {
        for (std::string_view line; line != "SV";) {
            if (text.empty()) throw Error("it has no line \"SV\"");
            const std::size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
            line = trim(text.substr(0, end));
            text.remove_prefix(end);
            std::string_view values = line;
            const std::string_view key = next_word(values);
            if (values_.empty() && key != "svm_type")
                throw Error("it does not start with \"svm_type\"");
            values_[key] = trim(values);
        }
    }

    [[nodiscard]] std::string_view text(std::string_view key) const {
        const auto found = values_.find(key);
        if (found == values_.end()) throw Error(fmt::format("it has no line \"{}\"", key));
        return found->second;
    }
    /// Empty if the key is absent.
    [[nodiscard]] std::vector<double> numbers(std::string_view key) const {
        std::vector<double> numbers;
        std::string_view rest = values_.contains(key) ? text(key) : "";
        for (auto word = next_word(rest); !word.empty(); word = next_word(rest))
            numbers.push_back(number_of(word));
        return numbers;
    }
    [[nodiscard]] double number(std::string_view key, double otherwise) const {
        return values_.contains(key) ? number_of(text(key)) : otherwise;
    }

private:
    std::map<std::string_view, std::string_view> values_;
};

/// Each line has `others` coefficients, then a support vector.
SparseMatrix parse_support_vectors(std::string_view text, std::size_t others,
                                   Buffer<double>& coefficients) {
    constexpr std::size_t piece_bytes = std::size_t{1} << 18;
    const auto line_start = [&](std::size_t at) {
        return at == 0 ? 0 : std::min(text.find('\n', at), text.size() - 1) + 1;
    };
    std::vector<SparseMatrix> pieces(divide_up(text.size(), piece_bytes));
    std::vector<std::vector<double>> piece_coefficients(pieces.size());
    parallel_for(pieces.size(), [&](std::size_t p) {
        const std::size_t first = line_start(p * piece_bytes);
        std::vector<LibsvmEntry> entries;
        for_each_line(text.substr(first, line_start((p + 1) * piece_bytes) - first),
                      [&](std::string_view line) {
                          if (trim(line).empty()) return;
                          for (std::size_t k = 0; k < others; ++k)
                              piece_coefficients[p].push_back(number_of(next_word(line)));
                          parse_libsvm_entries(line, entries);
                          append_row(entries, pieces[p]);
                      });
    });
    for (const std::vector<double>& more : piece_coefficients)
        coefficients.insert(coefficients.end(), more.begin(), more.end());
    return stack(pieces);
}

LibsvmModel parse_model(std::string_view text) {
    const Header header(text);
    if (!text.empty() && !text.ends_with('\n')) throw Error("it is cut short");
    const auto expansion = std::make_shared<Expansion>();
    expansion->kernel = {.type = parse_name<KernelType>(header.text("kernel_type"), "kernel_type"),
                         .degree = integer_of(header.number("degree", 0), 0),
                         .gamma = header.number("gamma", 0),
                         .coef0 = header.number("coef0", 0)};
    LibsvmModel model{.machine = {parse_name<SvmType>(header.text("svm_type"), "svm_type"),
                                  {.expansion = expansion, .rho = header.numbers("rho")}}};
    KernelMachine& machine = model.machine;
    machine.density_marks = header.numbers("prob_density_marks");
    expansion->class_starts = {0};
    for (const double count : classifies(machine.type)
                                  ? header.numbers("nr_sv")
                                  : std::vector{header.number("total_sv", 0), 0.0}) {
        expansion->class_starts.push_back(expansion->class_starts.back() + integer_of(count, 0));
    }
    for (const double label : header.numbers("label"))
        model.labels.push_back(integer_of(label, INT32_MIN));
    const std::vector<double> slopes = header.numbers("probA");
    const std::vector<double> offsets = header.numbers("probB");
    if (regresses(machine.type) && !slopes.empty()) machine.laplace_scale = slopes.front();
    for (std::size_t i = 0; i < std::min(slopes.size(), offsets.size()); ++i) {
        machine.sigmoids.push_back({.slope = slopes[i], .offset = offsets[i]});
    }
    if (expansion->class_starts.size() < 2 ||
        (classifies(machine.type) && model.labels.size() != expansion->classes())) {
        throw Error(R"(its lines "label" and "nr_sv" are missing or disagree)");
    }

    machine.support_vectors =
        host_rows(parse_support_vectors(text, expansion->classes() - 1, expansion->coefficients));
    expansion->columns = sequence(machine.support_vectors->shape().rows);
    if (!machine.is_consistent()) throw Error("its header does not match its support vectors");
    return model;
}

std::string header_of(const LibsvmModel& model) {
    const KernelMachine& machine = model.machine;
    const Expansion& expansion = machine.expansion();
    const Kernel& kernel = expansion.kernel;
    std::string text =
        fmt::format("svm_type {}\nkernel_type {}\n", name_of(machine.type), name_of(kernel.type));
    const bool shifted =
        kernel.type == KernelType::polynomial || kernel.type == KernelType::sigmoid;
    if (kernel.type == KernelType::polynomial) text += fmt::format("degree {}\n", kernel.degree);
    if (shifted || kernel.type == KernelType::rbf)
        text += fmt::format("gamma {:.17g}\n", kernel.gamma);
    if (shifted) text += fmt::format("coef0 {:.17g}\n", kernel.coef0);
    text +=
        fmt::format("nr_class {}\ntotal_sv {}\n", expansion.classes(), expansion.columns.size());

    const auto add_list = [&](std::string_view key, const auto& values) {
        if (!values.empty()) text += fmt::format("{} {}\n", key, fmt::join(values, " "));
    };
    std::vector<double> slopes;
    std::vector<double> offsets;
    for (const Sigmoid& sigmoid : machine.sigmoids) {
        slopes.push_back(sigmoid.slope);
        offsets.push_back(sigmoid.offset);
    }
    if (machine.laplace_scale) slopes = {*machine.laplace_scale};
    std::vector<Index> counts;
    counts.reserve(model.labels.size());
    for (std::size_t c = 0; c < model.labels.size(); ++c)
        counts.push_back(expansion.class_starts[c + 1] - expansion.class_starts[c]);
    add_list("rho", machine.decider.rho);
    add_list("label", model.labels);
    add_list("probA", slopes);
    add_list("probB", offsets);
    add_list("prob_density_marks", machine.density_marks);
    add_list("nr_sv", counts);
    return text + "SV\n";
}

}  // namespace

LibsvmModel LibsvmModel::read(const Path& path) {
    const FileBytes file(path);
    try {
        return parse_model(file.view());
    } catch (const Error& error) {
        throw Error(fmt::format("{}: not a sound LIBSVM model: {}; train it again with svm-train",
                                path.string(), error.what()));
    }
}

void LibsvmModel::write(OutputFile& file) const {
    file.write(header_of(*this));
    const Expansion& expansion = machine.expansion();
    const SparseMatrix vectors = sparse_copy(machine.support_vectors->host());
    const std::size_t others = expansion.classes() - 1;
    const bool precomputed = expansion.kernel.type == KernelType::precomputed;
    file.write_items(vectors.rows(), [&](std::size_t s, std::string& text) {
        std::array<char, 32> digits{};
        for (std::size_t k = 0; k < others; ++k) {
            if (k > 0) text += ' ';
            text.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"),
                                                      expansion.coefficients[s * others + k]));
        }
        SparseRow row = vectors.row(s);
        if (precomputed) row.columns = row.columns.first(1);
        append_libsvm_entries(row, 0, text);
        text += '\n';
    });
}

}  // namespace lexatlas
