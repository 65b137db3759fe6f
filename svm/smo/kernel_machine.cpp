#include "svm/smo/kernel_machine.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "core/random.hpp"
#include "svm/smo/decisions.hpp"

namespace lexatlas {
namespace {

Verdict judge(const KernelMachine& machine, std::span<const double> decisions, bool probabilities) {
    if (regresses(machine.type)) return {.score = decisions.front(), .decisions = decisions};
    const std::size_t classes = machine.expansion().classes();
    Verdict verdict{.class_number = vote(decisions, classes), .decisions = decisions};
    if (!probabilities) {
        verdict.score = winning_margin(decisions, classes, verdict.class_number);
        return verdict;
    }
    if (machine.type == SvmType::one_class) {
        const double normal = probability_of_normal(machine.density_marks, decisions.front());
        verdict.probabilities = {normal, 1 - normal};
    } else {
        verdict.probabilities = couple_pairs(decisions, machine.sigmoids, classes);
        verdict.class_number =
            std::ranges::max_element(verdict.probabilities) - verdict.probabilities.begin();
    }
    verdict.score = verdict.probabilities[verdict.class_number];
    return verdict;
}

}  // namespace

bool KernelMachine::is_consistent() const {
    const Expansion& parts = expansion();
    const std::size_t count = support_vectors->shape().rows;
    return parts.class_starts.size() >= 2 && (classifies(type) || parts.classes() == 2) &&
           parts.class_starts.front() == 0 && parts.class_starts.back() == count &&
           std::ranges::is_sorted(parts.class_starts) &&
           parts.coefficients.size() == count * (parts.classes() - 1) &&
           decider.rho.size() == parts.pairs() &&
           (sigmoids.empty() || sigmoids.size() == parts.pairs());
}

void KernelMachine::predict(const Rows& rows, bool probabilities,
                            const std::function<void(std::size_t, const Verdict&)>& sink,
                            Context& context) const {
    // LIBSVM writes such a model for data of one class.
    if (decider.rho.empty()) {
        for (std::size_t row = 0; row < rows->shape().rows; ++row) sink(row, {});
        return;
    }
    context.coordinator.run_on_shards(
        "predict", rows, scoring_work(rows->shape().rows),
        [&](Device& device, const Rows& shard, std::size_t first) {
            const auto judge_row = [&](std::size_t, std::size_t row, auto decisions) {
                sink(first + row, judge(*this, decisions, probabilities));
            };
            decide({&decider, 1}, support_vectors, shard, judge_row, device);
        });
}

void KernelMachine::score_on(Device& device, const Rows& rows, const Sink& sink) const {
    const auto score_row = [&](std::size_t, std::size_t row, auto decisions) {
        std::vector<double> values(outputs());
        class_outputs(type, decisions, values);
        sink(row, values);
    };
    decide({&decider, 1}, support_vectors, rows, score_row, device);
}

Work KernelMachine::scoring_work(std::size_t rows) const {
    return deciding_work(support_vectors->host(), rows, expansion().classes());
}

Json KernelMachine::settings() const {
    const Kernel& kernel = expansion().kernel;
    return Json::Object{{"type", name_of(type)},
                        {"kernel", name_of(kernel.type)},
                        {"gamma", kernel.gamma},
                        {"degree", kernel.degree},
                        {"coef0", kernel.coef0},
                        {"support_vectors", support_vectors->shape().rows},
                        {"probabilities", gives_probabilities()},
                        {"laplace_scale", laplace_scale}};
}

void KernelMachine::save(ModelWriter& model) const {
    model.set("machine", settings());
    model.add("support_vectors", sparse_copy(support_vectors->host()));
    model.add("class_starts", expansion().class_starts);
    model.add("coefficients", expansion().coefficients);
    model.add("rho", decider.rho);
    static_assert(sizeof(Sigmoid) == 2 * sizeof(double));
    model.add("sigmoids",
              std::span(reinterpret_cast<const double*>(sigmoids.data()), 2 * sigmoids.size()));
    model.add("density_marks", density_marks);
}

KernelMachine::KernelMachine(const ModelReader& model)
    : support_vectors(host_rows(in_smaller_form(model.matrix("support_vectors")))),
      density_marks(model.array<double>("density_marks")) {
    const Json& settings = model.settings()["machine"];
    type = parse_name<SvmType>(settings["type"].text(), "type");
    decider = {.expansion = std::make_shared<Expansion>(Expansion{
                   .kernel = {.type = parse_name<KernelType>(settings["kernel"].text(), "kernel"),
                              .degree = static_cast<int>(settings["degree"].count()),
                              .gamma = settings["gamma"].number(),
                              .coef0 = settings["coef0"].number()},
                   .columns = sequence(support_vectors->shape().rows),
                   .class_starts = model.array<Index>("class_starts"),
                   .coefficients = model.array<double, Buffer<double>>("coefficients")}),
               .rho = model.array<double>("rho")};
    const std::vector<double> numbers = model.array<double>("sigmoids");
    for (std::size_t i = 0; i + 1 < numbers.size(); i += 2)
        sigmoids.push_back({.slope = numbers[i], .offset = numbers[i + 1]});
    if (!settings["laplace_scale"].is_null()) laplace_scale = settings["laplace_scale"].number();
    model.require(is_consistent(), "support vectors");
}

}  // namespace lexatlas
