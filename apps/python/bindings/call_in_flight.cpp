#include <thread>

#include "apps/python/bindings/bindings.hpp"

namespace lexatlas {
namespace {

/// The GIL guards it.
struct Traffic {
    int calls = 0;
    int forks = 0;
    std::optional<std::thread::id> ender{};
};

Traffic& traffic() {
    static Traffic counts;
    return counts;
}

void let_others_run() {
    const nb::gil_scoped_release release;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// A fit may take hours, so the wait has an end.
void wait_for_calls() {
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    while (traffic().calls > 0 && std::chrono::steady_clock::now() < end) let_others_run();
}

}  // namespace

CallInFlight::CallInFlight() {
    while (traffic().forks > 0) let_others_run();
    leave_if_python_ends();
    ++traffic().calls;
}

void CallInFlight::leave_if_python_ends() {
    if (!traffic().ender || traffic().ender == std::this_thread::get_id()) return;
    PyErr_SetNone(PyExc_SystemExit);
    throw nb::python_error();
}

CallInFlight::~CallInFlight() {
    --traffic().calls;
}

void bind_hooks(nb::module_& module) {
    module.def("before_exit", [] {
        traffic().ender = std::this_thread::get_id();
        wait_for_calls();
    });
    module.def("before_fork", [] {
        ++traffic().forks;
        wait_for_calls();
    });
    module.def("after_fork_in_parent", [] { --traffic().forks; });
    module.def("after_fork_in_child", [] { traffic() = {}; });
}

}  // namespace lexatlas
