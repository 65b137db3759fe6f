#include "apps/python/bindings/bindings.hpp"

namespace lexatlas {

namespace {

/// Lets NumPy have the vectors without a copy.
struct Encoded {
    std::vector<float> values;
};

}  // namespace

void bind_meaning(nb::module_& module) {
    nb::class_<Explanation::Word>(module, "Word")
        .def_ro("word", &Explanation::Word::word)
        .def_ro("weight", &Explanation::Word::weight);
    nb::class_<Explanation::Example>(module, "Example")
        .def_ro("id", &Explanation::Example::id)
        .def_ro("label", &Explanation::Example::label)
        .def_ro("text", &Explanation::Example::text)
        .def_ro("similarity", &Explanation::Example::similarity)
        .def_ro("guessed", &Explanation::Example::guessed);
    nb::class_<Explanation>(module, "Explanation")
        .def_ro("words", &Explanation::words)
        .def_ro("examples", &Explanation::examples);
    nb::class_<Encoded>(module, "Encoded").def_prop_ro("values", as_array(&Encoded::values));
    nb::class_<SentenceEncoder>(module, "SentenceEncoder")
        .def_static("choose", making(&SentenceEncoder::choose))
        .def(
            "encode",
            [](const SentenceEncoder& encoder, const Documents& documents, const RunSettings& run) {
                return interruptible(run, [&](const RunSettings& watched) {
                    return Encoded{encoder.encode(documents, watched)};
                });
            })
        .def("name", &SentenceEncoder::name)
        .def("width", &SentenceEncoder::width);
}

}  // namespace lexatlas
