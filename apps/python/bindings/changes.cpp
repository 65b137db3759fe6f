#include "apps/python/bindings/bindings.hpp"

namespace lexatlas {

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

}  // namespace lexatlas
