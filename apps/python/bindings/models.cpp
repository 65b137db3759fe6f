#include "apps/python/bindings/bindings.hpp"

namespace lexatlas {

void bind_models(nb::module_& module) {
    nb::class_<Tfidf>(module, "Tfidf")
        .def_static("fit", making(&Tfidf::fit))
        .def_static("load", apart(&Tfidf::load))
        .def("save", apart(&Tfidf::save))
        .def("transform", applying(&Tfidf::transform))
        .def("terms", &Tfidf::terms)
        .def("idf", &Tfidf::idf);
    nb::class_<Model>(module, "Model")
        .def_static("train", making(&Model::train))
        .def_static("load", apart(&Model::load))
        .def("save", apart(&Model::save))
        .def("predict", applying(&Model::predict))
        .def("predict_or_reject",
             [](const Model& model, const Documents& documents, double rate,
                const RunSettings& run) {
                 return interruptible(run, [&](const RunSettings& watched) {
                     return model.predict_or_reject(documents, rate, watched);
                 });
             })
        .def("explain", applying(&Model::explain))
        .def("evaluate",
             [](const Model& model, const Documents& documents, const EvaluationSettings& settings,
                const RunSettings& run) {
                 return interruptible(run, [&](const RunSettings& watched) {
                     return model.evaluate(documents, settings, watched);
                 });
             })
        .def("strongest_terms", apart(&Model::strongest_terms))
        .def("report", &Model::report)
        .def("classes", &Model::classes)
        .def("feature_fields", &Model::feature_fields)
        .def("is_calibrated", &Model::is_calibrated)
        .def("is_multi_label", &Model::is_multi_label)
        .def("describe", &Model::describe);
    nb::class_<DocumentMap>(module, "DocumentMap")
        .def_static("build", making(&DocumentMap::build))
        .def_static("load", apart(&DocumentMap::load))
        .def("save", apart(&DocumentMap::save))
        .def("write_folder", apart(&DocumentMap::write_folder))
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
        .def("renamed", apart(&DocumentMap::renamed))
        .def("with_names", apart(&DocumentMap::with_names))
        .def("ids", &DocumentMap::ids)
        .def("levels", &DocumentMap::levels)
        .def("cluster_level", &DocumentMap::cluster_level)
        .def("leaf_topics", &DocumentMap::leaf_topics, nb::arg().none())
        .def("leaf_names", &DocumentMap::leaf_names, nb::arg().none())
        .def("codebook", apart(&DocumentMap::codebook))
        .def("umatrix", apart(&DocumentMap::umatrix));
}

}  // namespace lexatlas
