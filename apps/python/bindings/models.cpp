#include "apps/python/bindings/bindings.hpp"

namespace lexatlas {

void bind_models(nb::module_& module) {
    const nb::call_guard<nb::gil_scoped_release> released;
    nb::class_<Tfidf>(module, "Tfidf")
        .def_static("fit", making(&Tfidf::fit))
        .def_static("load", &Tfidf::load, released)
        .def("save", &Tfidf::save, released)
        .def("transform", applying(&Tfidf::transform))
        .def("terms", &Tfidf::terms)
        .def("idf", &Tfidf::idf);
    nb::class_<Model>(module, "Model")
        .def_static("train", making(&Model::train))
        .def_static("load", &Model::load, released)
        .def("save", &Model::save, released)
        .def("predict", applying(&Model::predict))
        .def("predict_or_reject",
             [](const Model& model, const Documents& documents, double rate,
                const RunSettings& run) {
                 return interruptible(run, [&](const RunSettings& watched) {
                     return model.predict_or_reject(documents, rate, watched);
                 });
             })
        .def("explain", applying(&Model::explain))
        .def("classes", &Model::classes)
        .def("feature_fields", &Model::feature_fields)
        .def("is_calibrated", &Model::is_calibrated)
        .def("is_multi_label", &Model::is_multi_label)
        .def("describe", &Model::describe);
    nb::class_<DocumentMap>(module, "DocumentMap")
        .def_static("build", making(&DocumentMap::build))
        .def_static("load", &DocumentMap::load, released)
        .def("save", &DocumentMap::save, released)
        .def("write_folder", &DocumentMap::write_folder, released)
        .def("place", applying(&DocumentMap::place))
        .def("update",
             [](const DocumentMap& map, const Documents& documents, const UpdateSettings& settings,
                const RunSettings& run) {
                 return interruptible(run, [&](const RunSettings& watched) {
                     return map.update(documents, settings, watched);
                 });
             })
        .def("changes", &DocumentMap::changes)
        .def("trends", &DocumentMap::trends)
        .def("periods", &DocumentMap::periods)
        .def("places", &DocumentMap::places)
        .def("names", &DocumentMap::names)
        .def("feature_fields", &DocumentMap::feature_fields)
        .def("columns", &DocumentMap::columns)
        .def("rows", &DocumentMap::rows)
        .def("renamed", &DocumentMap::renamed, released)
        .def("levels", &DocumentMap::levels)
        .def("cluster_level", &DocumentMap::cluster_level)
        .def("leaf_topics", &DocumentMap::leaf_topics, nb::arg().none())
        .def("leaf_names", &DocumentMap::leaf_names, nb::arg().none())
        .def("codebook", &DocumentMap::codebook, released)
        .def("umatrix", &DocumentMap::umatrix, released);
}

}  // namespace lexatlas
