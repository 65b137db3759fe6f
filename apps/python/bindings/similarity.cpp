#include "apps/python/bindings/bindings.hpp"

namespace lexatlas {

void bind_similarity(nb::module_& module) {
    nb::class_<SimilarSettings>(module, "SimilarSettings")
        .def(nb::init())
        .def_rw("top", &SimilarSettings::top)
        .def_rw("terms", &SimilarSettings::terms)
        .def_rw("meaning", &SimilarSettings::meaning);
    nb::class_<DuplicateSettings>(module, "DuplicateSettings")
        .def(nb::init())
        .def_rw("min_similarity", &DuplicateSettings::min_similarity)
        .def_rw("exact", &DuplicateSettings::exact)
        .def_rw("terms", &DuplicateSettings::terms)
        .def_rw("meaning", &DuplicateSettings::meaning);
    nb::class_<Ranking>(module, "Ranking")
        .def_prop_ro("offsets", as_array(&Ranking::offsets))
        .def_prop_ro("documents", as_array(&Ranking::documents))
        .def_prop_ro("scores", as_array(&Ranking::scores));
    module.def("similar", [](const Documents& documents, const Documents& queries,
                             const SimilarSettings& settings, const RunSettings& run) {
        return interruptible(run, [&](const RunSettings& watched) {
            return similar(documents, queries, settings, watched);
        });
    });
    module.def("neighbours", making(&neighbours));
    module.def("duplicates", making(&duplicates));
    nb::class_<SuggestSettings>(module, "SuggestSettings")
        .def(nb::init())
        .def_rw("count", &SuggestSettings::count)
        .def_rw("terms", &SuggestSettings::terms)
        .def_rw("meaning", &SuggestSettings::meaning);
    module.def("suggest", making(&suggest));
}

}  // namespace lexatlas
