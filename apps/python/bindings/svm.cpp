#include "apps/python/bindings/bindings.hpp"

namespace lexatlas {
namespace {

using Numbers = nb::ndarray<nb::numpy, double, nb::ndim<1>>;

/// Hands what a job found to NumPy, with no copy.
auto with_numbers(std::pair<std::vector<double>, std::vector<std::string>> outcome) {
    auto* const values = new std::vector<double>(std::move(outcome.first));
    const nb::capsule owner(
        values, [](void* held) noexcept { delete static_cast<std::vector<double>*>(held); });
    return std::pair(Numbers(values->data(), {values->size()}, owner), std::move(outcome.second));
}

template <class Owner, class T>
void def_array(nb::class_<Owner>& type, const char* name, std::vector<T> Owner::* member) {
    type.def_prop_rw(name, as_array(member), [member](Owner& owner, const Array<T>& values) {
        owner.*member = vector_of(values);
    });
}

template <class Result, class Settings>
auto fitting(Result (*fit)(const Documents&, const Outcomes&, const Settings&,
                           const RunSettings&)) {
    return [fit](const Documents& documents, const Outcomes& outcomes, const Settings& settings,
                 const RunSettings& run) {
        return interruptible(run, [&](const RunSettings& watched) {
            return fit(documents, outcomes, settings, watched);
        });
    };
}

void bind_kernel_svm(nb::module_& module) {
    nb::class_<KernelSvmSettings>(module, "KernelSvmSettings")
        .def(nb::init())
        .def_rw("type", &KernelSvmSettings::type)
        .def_rw("kernel", &KernelSvmSettings::kernel)
        .def_rw("degree", &KernelSvmSettings::degree)
        .def_rw("gamma", &KernelSvmSettings::gamma)
        .def_rw("coef0", &KernelSvmSettings::coef0)
        .def_rw("cost", &KernelSvmSettings::cost)
        .def_rw("nu", &KernelSvmSettings::nu)
        .def_rw("epsilon", &KernelSvmSettings::epsilon)
        .def_rw("tolerance", &KernelSvmSettings::tolerance)
        .def_rw("max_iterations", &KernelSvmSettings::max_iterations)
        .def_rw("probability", &KernelSvmSettings::probability)
        .def_rw("processes", &KernelSvmSettings::processes)
        .def_rw("least_cache", &KernelSvmSettings::least_cache);
    nb::class_<KernelSvm> svm(module, "KernelSvm");
    def_array(svm, "support", &KernelSvm::support);
    def_array(svm, "class_starts", &KernelSvm::class_starts);
    def_array(svm, "coefficients", &KernelSvm::coefficients);
    def_array(svm, "biases", &KernelSvm::biases);
    def_array(svm, "slopes", &KernelSvm::slopes);
    def_array(svm, "offsets", &KernelSvm::offsets);
    def_array(svm, "iterations", &KernelSvm::iterations);
    svm.def(nb::init())
        .def_ro("converged", &KernelSvm::converged)
        .def_static("fit", fitting(&fit_kernel_svm))
        .def("decisions",
             [](const KernelSvm& fitted, const Documents& support, const Documents& documents,
                const KernelSvmSettings& settings, const RunSettings& run) {
                 return with_numbers(interruptible(run, [&](const RunSettings& watched) {
                     return kernel_decisions(fitted, support, documents, settings, watched);
                 }));
             })
        .def("probabilities", [](const KernelSvm& fitted, const Array<double>& decisions,
                                 const RunSettings& run) {
            return with_numbers(interruptible(run, [&](const RunSettings& watched) {
                return class_probabilities(fitted, {decisions.data(), decisions.size()}, watched);
            }));
        });
}

void bind_linear_svm(nb::module_& module) {
    nb::class_<LinearSvmSettings>(module, "LinearSvmSettings")
        .def(nb::init())
        .def_rw("method", &LinearSvmSettings::method)
        .def_rw("squared", &LinearSvmSettings::squared)
        .def_rw("cost", &LinearSvmSettings::cost)
        .def_rw("class_weights", &LinearSvmSettings::class_weights)
        .def_rw("epsilon", &LinearSvmSettings::epsilon)
        .def_rw("constant", &LinearSvmSettings::constant)
        .def_rw("tolerance", &LinearSvmSettings::tolerance)
        .def_rw("max_iterations", &LinearSvmSettings::max_iterations);
    nb::class_<LinearSvm>(module, "LinearSvm")
        .def_static("fit", fitting(&fit_linear_svm))
        .def_prop_ro("weights", as_array(&LinearSvm::weights))
        .def_ro("iterations", &LinearSvm::iterations);
}

}  // namespace

void bind_svm(nb::module_& module) {
    nb::class_<Outcomes> outcomes(module, "Outcomes");
    outcomes.def(nb::init()).def_rw("class_count", &Outcomes::class_count);
    def_array(outcomes, "classes", &Outcomes::classes);
    def_array(outcomes, "values", &Outcomes::values);
    bind_kernel_svm(module);
    bind_linear_svm(module);
}

}  // namespace lexatlas
