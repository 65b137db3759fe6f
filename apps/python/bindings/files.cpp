#include "apps/python/bindings/bindings.hpp"

namespace lexatlas {

void bind_files(nb::module_& module) {
    nb::class_<FileSettings>(module, "FileSettings")
        .def(nb::init())
        .def_rw("format", &FileSettings::format)
        .def_rw("id_field", &FileSettings::id_field)
        .def_rw("keep_fields", &FileSettings::keep_fields)
        .def_rw("label_separator", &FileSettings::label_separator)
        .def_rw("labels_file", &FileSettings::labels_file)
        .def_rw("where", &FileSettings::where)
        .def_rw("sample", &FileSettings::sample)
        .def_rw("header", &FileSettings::header)
        .def_rw("delimiter", &FileSettings::delimiter)
        .def_rw("quote", &FileSettings::quote)
        .def_rw("escapes", &FileSettings::escapes)
        .def_rw("sheet", &FileSettings::sheet)
        .def_rw("decimal", &FileSettings::decimal)
        .def_rw("encoding", &FileSettings::encoding)
        .def_rw("skip_bad", &FileSettings::skip_bad);
    nb::class_<FileContents>(module, "FileContents")
        .def_ro("ids", &FileContents::ids)
        .def_ro("documents", &FileContents::documents);
    module.def("read_documents", [](const Documents& files, const RunSettings& run) {
        return interruptible(
            run, [&](const RunSettings& watched) { return read_documents(files, watched); });
    });
}

}  // namespace lexatlas
