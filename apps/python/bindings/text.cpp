#include "apps/python/bindings/bindings.hpp"

namespace lexatlas {
namespace {

/// A string of Python's may hold half of a surrogate pair, which must come back as it went.
constexpr const char* keep_surrogates = "surrogatepass";

/// What a function of Python's has made, which is null if it raised an exception.
template <class Object>
Object made(nb::handle result) {
    if (!result.is_valid()) throw nb::python_error();
    return nb::steal<Object>(result);
}

nb::bytes utf8_of(nb::handle text) {
    return made<nb::bytes>(PyUnicode_AsEncodedString(text.ptr(), "utf-8", keep_surrogates));
}

nb::str string_of(std::span<const char> utf8) {
    return made<nb::str>(PyUnicode_DecodeUTF8(utf8.data(), std::ssize(utf8), keep_surrogates));
}

auto add_texts(TermTally& tally, const nb::list& texts, const RunSettings& run) {
    std::vector<nb::bytes> owners;
    std::vector<std::string_view> views;
    for (const nb::handle text : texts) {
        const nb::bytes& bytes = owners.emplace_back(utf8_of(text));
        views.emplace_back(bytes.c_str(), bytes.size());
    }
    return interruptible(run, [&](const RunSettings& watched) {
        tally.add(views, watched);
        return views.size();
    });
}

nb::list terms_numbered(TermTally& tally, const Array<std::uint32_t>& numbers,
                        const RunSettings& run) {
    const std::span<const std::string_view> all =
        interruptible(run, [&](const RunSettings& watched) { return tally.terms(watched); }).first;
    nb::list terms;
    for (const std::uint32_t number : std::span(numbers.data(), numbers.size())) {
        if (number >= all.size()) throw nb::index_error();
        terms.append(string_of(all[number]));
    }
    return terms;
}

/// NumPy reads this in place, where a vector would become a list.
struct TermNumbers {
    std::vector<std::uint32_t> values;
};

void bind_gram_settings(nb::module_& module) {
    nb::enum_<GramSettings::Unit>(module, "GramUnit")
        .value("word", GramSettings::Unit::token)
        .value("char", GramSettings::Unit::character)
        .value("char_wb", GramSettings::Unit::character_in_word);
    nb::class_<GramSettings>(module, "GramSettings")
        .def(nb::init())
        .def_ro_static("opens", &GramSettings::opens)
        .def_ro_static("continues", &GramSettings::continues)
        .def_ro_static("word", &GramSettings::word)
        .def_ro_static("blank", &GramSettings::blank)
        .def_rw("unit", &GramSettings::unit)
        .def_rw("ngrams", &GramSettings::ngrams)
        .def_rw("lengths", &GramSettings::lengths)
        .def_rw("starts_at_edge", &GramSettings::starts_at_edge)
        .def_rw("ends_at_edge", &GramSettings::ends_at_edge);
}

}  // namespace

void bind_text(nb::module_& module) {
    bind_gram_settings(module);
    nb::class_<TermNumbers>(module, "TermNumbers")
        .def_prop_ro("values", as_array(&TermNumbers::values));
    nb::class_<TermTally>(module, "TermTally")
        .def(
            "__init__",
            [](TermTally* tally, GramSettings settings, const Array<std::uint8_t>& kinds,
               const nb::list& stop_words) {
                settings.kinds = {kinds.data(), kinds.size()};
                for (const nb::handle word : stop_words) {
                    const nb::bytes bytes = utf8_of(word);
                    settings.stop_words.emplace_back(bytes.c_str(), bytes.size());
                }
                new (tally) TermTally(settings);
            },
            nb::arg(), nb::arg().noconvert(), nb::arg(), nb::keep_alive<1, 3>())
        .def("add", add_texts)
        .def("size", &TermTally::size)
        .def("terms", terms_numbered)
        .def("frequencies",
             [](TermTally& tally, const RunSettings& run) {
                 return interruptible(run, [&](const RunSettings& watched) {
                     return TermNumbers{tally.frequencies(watched)};
                 });
             })
        .def("sorted",
             [](TermTally& tally, const Array<std::uint32_t>& numbers, const RunSettings& run) {
                 return interruptible(run, [&](const RunSettings& watched) {
                     return TermNumbers{tally.sorted(vector_of(numbers), watched)};
                 });
             })
        .def("take", [](TermTally& tally, const Array<std::uint32_t>& columns, std::size_t width,
                        const RunSettings& run) {
            return interruptible(run, [&](const RunSettings& watched) {
                return tally.take({columns.data(), columns.size()}, width, watched);
            });
        });
}

}  // namespace lexatlas
