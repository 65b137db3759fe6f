#include "apps/python/bindings/arrow_texts.hpp"
#include "apps/python/bindings/bindings.hpp"

namespace lexatlas {

void bind_data(nb::module_& module) {
    nb::class_<Vectors>(module, "Vectors")
        .def_ro("width", &Vectors::width)
        .def_prop_ro("offsets", as_array(&Vectors::offsets))
        .def_prop_ro("columns", as_array(&Vectors::columns))
        .def_prop_ro("values", as_array(&Vectors::values));
    nb::class_<ArrowTexts>(module, "ArrowTexts").def_static("of", &ArrowTexts::of);
    nb::class_<Field>(module, "Field")
        .def_ro("name", &Field::name)
        .def_ro("values", &Field::values);
    nb::class_<Documents>(module, "Documents")
        .def(nb::init())
        .def_static(
            "of_column",
            [](const ArrowTexts& column) { return Documents{.text_views = column.views()}; },
            nb::keep_alive<0, 1>())
        .def_static("of_texts",
                    [](const std::vector<nb::bytes>& texts) {
                        Documents documents;
                        for (const nb::bytes& text : texts)
                            documents.texts.emplace_back(text.c_str(), text.size());
                        return documents;
                    })
        .def_static("of_vectors",
                    [](std::size_t width, const Array<std::uint64_t>& offsets,
                       const Array<std::uint32_t>& columns, const Array<float>& values) {
                        return Documents{.vectors = {.width = width,
                                                     .offsets = vector_of(offsets),
                                                     .columns = vector_of(columns),
                                                     .values = vector_of(values)}};
                    })
        .def_static(
            "of_dense",
            [](std::size_t width, const Array<float>& values) {
                return Documents{
                    .dense = {.width = width, .values = {values.data(), values.size()}}};
            },
            nb::arg(), nb::arg().noconvert(), nb::keep_alive<0, 2>())
        .def(
            "set_embeddings",
            [](Documents& documents, std::size_t width, const Array<float>& values) {
                documents.embeddings = {.width = width, .values = {values.data(), values.size()}};
            },
            nb::arg(), nb::arg().noconvert(), nb::keep_alive<1, 3>())
        .def("add_field",
             [](Documents& documents, std::string name, std::vector<std::string> values) {
                 documents.fields.push_back({.name = std::move(name), .values = std::move(values)});
             })
        .def("size", [](const Documents& documents) { return documents.text_count(); })
        .def_ro("texts", &Documents::texts)
        .def_ro("vectors", &Documents::vectors)
        .def_ro("fields", &Documents::fields)
        .def_rw("files", &Documents::files)
        .def_rw("text_fields", &Documents::text_fields)
        .def_rw("label_field", &Documents::label_field)
        .def_rw("weight_field", &Documents::weight_field)
        .def_rw("time_field", &Documents::time_field)
        .def_rw("reading", &Documents::reading)
        .def_rw("labels", &Documents::labels)
        .def_rw("times", &Documents::times)
        .def_rw("weights", &Documents::weights);
    nb::class_<Answers>(module, "Answers")
        .def_ro("classes", &Answers::classes)
        .def_prop_ro("scores", as_array(&Answers::scores));
    nb::class_<CheckedAnswers>(module, "CheckedAnswers")
        .def_ro("answers", &CheckedAnswers::answers)
        .def_ro("rejected", &CheckedAnswers::rejected);
    nb::class_<Places>(module, "Places")
        .def_prop_ro("clusters", as_array(&Places::clusters))
        .def_prop_ro("units", as_array(&Places::units))
        .def_prop_ro("fits", as_array(&Places::fits))
        .def_prop_ro("leaves", as_array(&Places::leaves));
    nb::class_<MapExample>(module, "MapExample")
        .def_ro("document", &MapExample::document)
        .def_ro("id", &MapExample::id)
        .def_ro("text", &MapExample::text);
    nb::class_<MapTopic>(module, "MapTopic")
        .def_ro("parent", &MapTopic::parent)
        .def_ro("label", &MapTopic::label)
        .def_ro("name", &MapTopic::name)
        .def_ro("split", &MapTopic::split)
        .def_ro("size", &MapTopic::size)
        .def_ro("terms", &MapTopic::terms)
        .def_ro("mixed", &MapTopic::mixed)
        .def_ro("examples", &MapTopic::examples);
}

}  // namespace lexatlas
