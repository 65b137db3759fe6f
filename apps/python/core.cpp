// lexatlas._core: the C++ library as it is. The estimators in lexatlas/ are written over it.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <future>

#include "lexatlas/lexatlas.hpp"

namespace lexatlas {
namespace {

namespace nb = nanobind;

template <class T>
using Array = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
std::vector<T> vector_of(const Array<T>& array) {
    return {array.data(), array.data() + array.size()};
}

/// Reads a member as a NumPy array that keeps its owner alive.
template <class Owner, class T>
auto as_array(std::vector<T> Owner::* member) {
    return [member](Owner& owner) {
        return nb::ndarray<nb::numpy, T, nb::ndim<1>>((owner.*member).data(),
                                                      {(owner.*member).size()});
    };
}

/// Python sees Ctrl-C only while it runs, so the job gets a thread of its own and this one keeps
/// looking. Returns the job's result and its messages.
template <class Job>
auto interruptible(RunSettings run, const Job& job) {
    std::vector<std::string> messages;
    std::stop_source stop;  // NOLINT(misc-const-correctness): only libstdc++'s request is const.
    run.stop = stop.get_token();
    run.on_message = [&](std::string_view line) { messages.emplace_back(line); };
    auto result = std::async(std::launch::async, job, std::cref(run));
    const auto ends_soon = [&] {
        const nb::gil_scoped_release release;
        return result.wait_for(std::chrono::milliseconds(20)) == std::future_status::ready;
    };
    while (!ends_soon()) {
        if (!stop.stop_requested() && PyErr_CheckSignals() != 0) stop.request_stop();
    }
    if (stop.stop_requested()) throw nb::python_error();
    auto value = result.get();
    return std::pair(std::move(value), std::move(messages));
}

template <class Result, class Settings>
auto making(Result (*make)(const Documents&, const Settings&, const RunSettings&)) {
    return [make](const Documents& documents, const Settings& settings, const RunSettings& run) {
        return interruptible(
            run, [&](const RunSettings& watched) { return make(documents, settings, watched); });
    };
}

template <class Result, class Owner>
auto applying(Result (Owner::*apply)(const Documents&, const RunSettings&) const) {
    return [apply](const Owner& owner, const Documents& documents, const RunSettings& run) {
        return interruptible(
            run, [&](const RunSettings& watched) { return (owner.*apply)(documents, watched); });
    };
}

void bind_data(nb::module_& module) {
    nb::class_<Vectors>(module, "Vectors")
        .def_ro("width", &Vectors::width)
        .def_prop_ro("offsets", as_array(&Vectors::offsets))
        .def_prop_ro("columns", as_array(&Vectors::columns))
        .def_prop_ro("values", as_array(&Vectors::values));
    nb::class_<Documents>(module, "Documents")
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
        .def("size", [](const Documents& documents) { return documents.texts.size(); })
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
    nb::class_<MapTopic>(module, "MapTopic")
        .def_ro("parent", &MapTopic::parent)
        .def_ro("label", &MapTopic::label)
        .def_ro("name", &MapTopic::name)
        .def_ro("split", &MapTopic::split)
        .def_ro("size", &MapTopic::size)
        .def_ro("terms", &MapTopic::terms)
        .def_ro("mixed", &MapTopic::mixed);
}

void bind_changes(nb::module_& module) {
    nb::class_<MapChange>(module, "MapChange")
        .def_ro("cluster", &MapChange::cluster)
        .def_ro("label", &MapChange::label)
        .def_ro("change", &MapChange::change)
        .def_ro("status", &MapChange::status)
        .def_ro("previous_size", &MapChange::previous_size)
        .def_ro("size", &MapChange::size)
        .def_ro("came", &MapChange::came)
        .def_ro("expected", &MapChange::expected)
        .def_ro("left", &MapChange::left)
        .def_ro("examples", &MapChange::examples);
    nb::class_<MapEpisode>(module, "MapEpisode")
        .def_ro("rank", &MapEpisode::rank)
        .def_ro("stands_out", &MapEpisode::stands_out)
        .def_ro("period", &MapEpisode::period)
        .def_ro("size", &MapEpisode::size)
        .def_ro("share", &MapEpisode::share)
        .def_ro("share_otherwise", &MapEpisode::share_otherwise);
    nb::class_<MapTrend>(module, "MapTrend")
        .def_ro("cluster", &MapTrend::cluster)
        .def_ro("label", &MapTrend::label)
        .def_ro("trend", &MapTrend::trend)
        .def_ro("growth", &MapTrend::growth)
        .def_ro("burst", &MapTrend::burst)
        .def_ro("sizes", &MapTrend::sizes);
    nb::class_<MapPeriod>(module, "MapPeriod")
        .def_ro("start", &MapPeriod::start)
        .def_ro("incomplete", &MapPeriod::incomplete);
}

void bind_settings(nb::module_& module) {
    nb::class_<RunSettings>(module, "RunSettings")
        .def(nb::init())
        .def_rw("device", &RunSettings::device)
        .def_rw("threads", &RunSettings::threads)
        .def_rw("seed", &RunSettings::seed)
        .def_rw("encoder", &RunSettings::encoder);
    nb::class_<MeaningSettings>(module, "MeaningSettings")
        .def(nb::init())
        .def_rw("encode", &MeaningSettings::encode)
        .def_rw("encoder", &MeaningSettings::encoder)
        .def_rw("prefix", &MeaningSettings::prefix);
    nb::class_<NamedClass>(module, "NamedClass")
        .def(nb::init())
        .def_rw("label", &NamedClass::label)
        .def_rw("description", &NamedClass::description);
    nb::class_<TermSettings>(module, "TermSettings")
        .def(nb::init())
        .def_rw("ngrams", &TermSettings::ngrams)
        .def_rw("char_ngrams", &TermSettings::char_ngrams)
        .def_rw("min_df", &TermSettings::min_df)
        .def_rw("max_df", &TermSettings::max_df)
        .def_rw("max_features", &TermSettings::max_features)
        .def_rw("stop_words", &TermSettings::stop_words)
        .def_rw("more_stop_words", &TermSettings::more_stop_words)
        .def_rw("languages", &TermSettings::languages)
        .def_rw("stem", &TermSettings::stem)
        .def_rw("strip_quotes", &TermSettings::strip_quotes)
        .def_rw("sublinear", &TermSettings::sublinear)
        .def_rw("smooth_idf", &TermSettings::smooth_idf)
        .def_rw("norm", &TermSettings::norm);
    nb::class_<ModelSettings>(module, "ModelSettings")
        .def(nb::init())
        .def_rw("solver", &ModelSettings::solver)
        .def_rw("regression", &ModelSettings::regression)
        .def_rw("kernel", &ModelSettings::kernel)
        .def_rw("cost", &ModelSettings::cost)
        .def_rw("gamma", &ModelSettings::gamma)
        .def_rw("degree", &ModelSettings::degree)
        .def_rw("coef0", &ModelSettings::coef0)
        .def_rw("epsilon", &ModelSettings::epsilon)
        .def_rw("tolerance", &ModelSettings::tolerance)
        .def_rw("loss", &ModelSettings::loss)
        .def_rw("method", &ModelSettings::method)
        .def_rw("class_weights", &ModelSettings::class_weights)
        .def_rw("balanced", &ModelSettings::balanced)
        .def_rw("probability", &ModelSettings::probability)
        .def_rw("search", &ModelSettings::search)
        .def_rw("terms", &ModelSettings::terms)
        .def_rw("meaning", &ModelSettings::meaning)
        .def_rw("feature_fields", &ModelSettings::feature_fields)
        .def_rw("unlabelled", &ModelSettings::unlabelled)
        .def_rw("classes", &ModelSettings::classes)
        .def_rw("with_text", &ModelSettings::with_text);
    nb::class_<UpdateSettings>(module, "UpdateSettings")
        .def(nb::init())
        .def_rw("period", &UpdateSettings::period)
        .def_rw("with_text", &UpdateSettings::with_text);
    nb::class_<MapSettings>(module, "MapSettings")
        .def(nb::init())
        .def_rw("clusters", &MapSettings::clusters)
        .def_rw("columns", &MapSettings::columns)
        .def_rw("rows", &MapSettings::rows)
        .def_rw("grid", &MapSettings::grid)
        .def_rw("epochs", &MapSettings::epochs)
        .def_rw("cohesion", &MapSettings::cohesion)
        .def_rw("distance", &MapSettings::distance)
        .def_rw("scale", &MapSettings::scale)
        .def_rw("with_text", &MapSettings::with_text)
        .def_rw("period", &MapSettings::period)
        .def_rw("feature_fields", &MapSettings::feature_fields)
        .def_rw("terms", &MapSettings::terms)
        .def_rw("meaning", &MapSettings::meaning);
}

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

/// Lets NumPy have the vectors without a copy.
struct Encoded {
    std::vector<float> values;
};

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

}  // namespace
}  // namespace lexatlas

NB_MODULE(_core, module) {  // NOLINT: nanobind's macro.
    const nanobind::exception<std::runtime_error> error(module, "Error", PyExc_ValueError);
    module.attr("__version__") = LEXATLAS_VERSION;
    lexatlas::bind_data(module);
    lexatlas::bind_changes(module);
    lexatlas::bind_settings(module);
    lexatlas::bind_models(module);
    lexatlas::bind_meaning(module);
    lexatlas::bind_similarity(module);
}
