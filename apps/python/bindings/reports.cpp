#include "apps/python/bindings/bindings.hpp"

namespace lexatlas {

void bind_reports(nb::module_& module) {
    nb::class_<SuspectLabel>(module, "SuspectLabel")
        .def_ro("document", &SuspectLabel::document)
        .def_ro("id", &SuspectLabel::id)
        .def_ro("label", &SuspectLabel::label)
        .def_ro("label_score", &SuspectLabel::label_score)
        .def_ro("suggested", &SuspectLabel::suggested)
        .def_ro("suggested_score", &SuspectLabel::suggested_score)
        .def_ro("text", &SuspectLabel::text);
    nb::class_<TrainingReport>(module, "TrainingReport")
        .def_ro("summary", &TrainingReport::summary)
        .def_ro("suspects", &TrainingReport::suspects)
        .def_ro("search", &TrainingReport::search)
        .def_ro("search_picture", &TrainingReport::search_picture);
    nb::class_<EvaluationSettings>(module, "EvaluationSettings")
        .def(nb::init())
        .def_rw("precisions", &EvaluationSettings::precisions)
        .def_rw("reject", &EvaluationSettings::reject);
    nb::class_<WrongAnswer>(module, "WrongAnswer")
        .def_ro("id", &WrongAnswer::id)
        .def_ro("labels", &WrongAnswer::labels)
        .def_ro("predicted", &WrongAnswer::predicted)
        .def_ro("score", &WrongAnswer::score)
        .def_ro("text", &WrongAnswer::text);
    nb::class_<EvaluationReport>(module, "EvaluationReport")
        .def("text", apart(&EvaluationReport::text))
        .def("json", apart(&EvaluationReport::json))
        .def("mistakes", &EvaluationReport::mistakes)
        .def("write_page", apart(&EvaluationReport::write_page));
    nb::class_<TimeSeries>(module, "TimeSeries")
        .def(nb::init())
        .def_rw("values", &TimeSeries::values)
        .def_rw("name", &TimeSeries::name)
        .def_rw("file", &TimeSeries::file)
        .def_rw("column", &TimeSeries::column)
        .def_rw("time_column", &TimeSeries::time_column)
        .def_rw("reading", &TimeSeries::reading);
    nb::class_<ForecastSettings>(module, "ForecastSettings")
        .def(nb::init())
        .def_rw("horizon", &ForecastSettings::horizon)
        .def_rw("backtest", &ForecastSettings::backtest);
    nb::class_<ForecastReport>(module, "ForecastReport")
        .def_ro("json", &ForecastReport::json)
        .def_ro("summary", &ForecastReport::summary)
        .def_ro("plot", &ForecastReport::plot);
    module.def("forecast", making(&forecast_series));
    module.def("describe_devices", apart(&describe_devices));
}

}  // namespace lexatlas
