#pragma once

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

#include "apps/python/bindings/call_in_flight.hpp"
#include "apps/python/bindings/watch.hpp"
#include "lexatlas/lexatlas.hpp"

namespace lexatlas {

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

/// Python sees Ctrl-C and draws progress only while it runs, so the job gets a thread of its own
/// and this one keeps looking. Returns the job's result and its messages.
template <class Job>
auto interruptible(RunSettings run, const Job& job) {
    const CallInFlight call;
    Watch watch(run);
    auto result = std::async(std::launch::async, job, std::cref(run));
    watch.wait([&](auto patience) { return result.wait_for(patience); });
    auto value = result.get();
    return std::pair(std::move(value), std::move(watch).messages());
}

/// For a call that takes no `RunSettings`. A Python thread that ran it would stay one of oneTBB's,
/// whose workers could then not be ended for a fork.
template <class Result, class... Arguments>
auto apart(Result (*function)(Arguments...)) {
    return [function](Arguments... arguments) {
        const CallInFlight call;
        const nb::gil_scoped_release release;
        return std::async(std::launch::async, [&] { return function(arguments...); }).get();
    };
}

template <class Result, class Owner, class... Arguments>
auto apart(Result (Owner::*method)(Arguments...) const) {
    return [method](const Owner& owner, Arguments... arguments) {
        const CallInFlight call;
        const nb::gil_scoped_release release;
        return std::async(std::launch::async, [&] { return (owner.*method)(arguments...); }).get();
    };
}

template <class Result, class Data, class Settings>
auto making(Result (*make)(const Data&, const Settings&, const RunSettings&)) {
    return [make](const Data& documents, const Settings& settings, const RunSettings& run) {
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

void bind_data(nb::module_& module);
void bind_forks(nb::module_& module);
void bind_files(nb::module_& module);
void bind_reports(nb::module_& module);
void bind_changes(nb::module_& module);
void bind_settings(nb::module_& module);
void bind_models(nb::module_& module);
void bind_meaning(nb::module_& module);
void bind_similarity(nb::module_& module);
void bind_svm(nb::module_& module);
void bind_text(nb::module_& module);

}  // namespace lexatlas
