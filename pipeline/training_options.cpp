#include "pipeline/training_options.hpp"

#include <fmt/format.h>

#include "core/names.hpp"

namespace lexatlas {
namespace {

bool gives_gamma(const TrainOptions& options) {
    return options.gamma || (options.search && !options.search->gammas.empty());
}

bool needs_ties(const TrainOptions& options) {
    return options.find_suspects || !options.group_field.empty() || !options.time_field.empty();
}

}  // namespace

std::optional<Solver> solver_asked_for(const TrainOptions& options) {
    if (options.solver) return options.solver;
    if (options.kernel || gives_gamma(options) || options.svm.type != SvmType::c_svc)
        return needs_ties(options) && !takes_nu(options.svm.type) ? Solver::lssvm : Solver::smo;
    if (needs_ties(options) || options.loss != Loss::squared_hinge) return Solver::linear;
    return std::nullopt;
}

void check_options(const TrainOptions& options, std::optional<Solver> solver, bool vectors) {
    const auto refuse_if = [](bool wrong, const std::string& message) {
        if (wrong) throw UsageError(message);
    };
    const SvmType type = options.svm.type;
    const bool precomputed = options.kernel == KernelType::precomputed;
    refuse_if(!vectors && options.scale != ScaleKind::none,
              "--scale is for vectors; TF-IDF is scaled already");
    refuse_if(!vectors && precomputed, "--kernel precomputed needs LIBSVM data, not text");
    refuse_if(options.scale != ScaleKind::none && precomputed,
              "--scale cannot be applied to a precomputed kernel");
    refuse_if(options.search && type == SvmType::one_class,
              "--search needs labels to score by, which one_class has not");
    refuse_if((options.balanced || !options.class_weights.empty()) && type != SvmType::c_svc,
              fmt::format("--class-weight is for c_svc, not {}", name_of(type)));
    refuse_if(options.find_suspects && !classifies(type), "--suspects is for classes");
    refuse_if(options.cost && options.search && !options.search->costs.empty(),
              "give either -C or --grid-C");
    refuse_if(options.gamma && options.search && !options.search->gammas.empty(),
              "give either --gamma or --grid-gamma");
    refuse_if(solver == Solver::smo && needs_ties(options),
              "--suspects, --group-field and --time-field do not work with --solver smo or its "
              "--svm-type; try --solver lssvm");
    refuse_if(solver == Solver::linear &&
                  (type != SvmType::c_svc || gives_gamma(options) ||
                   options.kernel.value_or(KernelType::linear) != KernelType::linear),
              "--solver linear only classifies, and has no kernel; try --solver smo");
    refuse_if(solver != Solver::lssvm && options.method, "--method is for --solver lssvm");
    refuse_if(solver == Solver::lp && type != SvmType::c_svc,
              "--solver lp only classifies; try --solver lssvm");
    refuse_if(solver == Solver::lssvm && type != SvmType::c_svc && type != SvmType::epsilon_svr,
              "--svm-type is for --solver smo");
    refuse_if(solver != Solver::smo && precomputed, "--kernel precomputed is for --solver smo");
    refuse_if(solver != Solver::linear && options.loss != Loss::squared_hinge,
              "--loss is for --solver linear");
}

void note_unused_options(const TrainOptions& options, Solver solver, Journal& journal) {
    const SvmParameters usual;
    const SvmParameters& svm = options.svm;
    const bool linear = solver == Solver::linear || solver == Solver::lp;
    const KernelType kernel =
        options.kernel.value_or(linear ? KernelType::linear : KernelType::rbf);
    const bool has_coef0 = kernel == KernelType::polynomial || kernel == KernelType::sigmoid;
    const auto note_if = [&](bool unused, std::string_view option, std::string_view use) {
        if (unused) journal.note(fmt::format("{} has no effect here; it is for {}", option, use));
    };
    note_if(options.cost && !takes_cost(svm.type), "-C", "c_svc and regression");
    note_if(svm.nu != usual.nu && !takes_nu(svm.type), "--nu", "nu_svc, nu_svr and one_class");
    note_if(
        svm.epsilon != usual.epsilon && (solver != Solver::smo || svm.type != SvmType::epsilon_svr),
        "--epsilon", "epsilon_svr by --solver smo");
    note_if(svm.kernel.degree != usual.kernel.degree && kernel != KernelType::polynomial,
            "--degree", "--kernel polynomial");
    note_if(svm.kernel.coef0 != usual.kernel.coef0 && !has_coef0, "--coef0",
            "polynomial and sigmoid kernels");
    note_if(gives_gamma(options) && !has_coef0 && kernel != KernelType::rbf, "gamma",
            "rbf, polynomial and sigmoid kernels");
    note_if(options.probability && regresses(svm.type), "--probability", "classes");
}

}  // namespace lexatlas
