// lexatlas._core: the C++ library as it is. The estimators in lexatlas/ are written over it.

#include "apps/python/bindings/bindings.hpp"

NB_MODULE(_core, module) {  // NOLINT: nanobind's macro.
    const nanobind::exception<std::runtime_error> error(module, "Error", PyExc_ValueError);
    module.attr("__version__") = LEXATLAS_VERSION;
    lexatlas::bind_data(module);
    lexatlas::bind_forks(module);
    lexatlas::bind_files(module);
    lexatlas::bind_reports(module);
    lexatlas::bind_changes(module);
    lexatlas::bind_settings(module);
    lexatlas::bind_models(module);
    lexatlas::bind_meaning(module);
    lexatlas::bind_similarity(module);
    lexatlas::bind_svm(module);
    lexatlas::bind_text(module);
}
