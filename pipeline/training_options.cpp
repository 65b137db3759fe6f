#include "pipeline/training_options.hpp"

#include <fmt/format.h>

#include "core/names.hpp"

namespace lexatlas {
namespace {

bool gives_gamma(const TrainOptions& options) {
    return options.gamma || (options.search && !options.search->gammas.empty());
}

}  // namespace

bool TrainOptions::want_kernel() const {
    return kernel || gives_gamma(*this) || svm.type != SvmType::c_svc;
}

Solver choose_solver(const TrainOptions& options, bool like_text) {
    if (options.solver) return *options.solver;
    if (options.method) return Solver::lssvm;
    if (options.want_kernel()) return Solver::smo;
    return like_text || options.loss != Loss::squared_hinge ? Solver::linear : Solver::smo;
}

KernelType kernel_of(const TrainOptions& options, Solver solver) {
    const bool linear = solver == Solver::linear || solver == Solver::lp;
    return options.kernel.value_or(linear ? KernelType::linear : KernelType::rbf);
}

void check_options(const TrainOptions& options, Solver solver, bool vectors) {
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
    refuse_if((options.balanced || !options.class_weights.empty()) && !classifies(type),
              fmt::format("--class-weight is for classes, not {}", name_of(type)));
    refuse_if(!options.weight_field.empty() && !options.weights.empty(),
              "give either --weight-field or --weights");
    refuse_if(!options.weight_field.empty() && vectors,
              "--weight-field: vectors have no fields; give --weights FILE, with one a line");
    refuse_if(options.has_pool() && (!classifies(type) || precomputed),
              "--unlabelled and --classes are for classifiers, and not for a precomputed kernel");
    refuse_if(options.find_suspects && !classifies(type), "--suspects is for classes");
    refuse_if(options.cost && options.search && !options.search->costs.empty(),
              "give either -C or --grid-C");
    refuse_if(options.gamma && options.search && !options.search->gammas.empty(),
              "give either --gamma or --grid-gamma");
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
    const KernelType kernel = kernel_of(options, solver);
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
    note_if(options.want_test() && svm.type == SvmType::one_class,
            options.group_field.empty() ? "--time-field" : "--group-field",
            "models that can be tested against labels");
}

}  // namespace lexatlas
