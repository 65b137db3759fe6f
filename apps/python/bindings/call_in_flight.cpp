#include <thread>

#include "apps/python/bindings/bindings.hpp"

namespace lexatlas {
namespace {

/// The GIL guards it.
struct Traffic {
    int calls = 0;
    int forks = 0;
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
    ++traffic().forks;
    while (traffic().calls > 0 && std::chrono::steady_clock::now() < end) let_others_run();
}

}  // namespace

CallInFlight::CallInFlight() {
    while (traffic().forks > 0) let_others_run();
    ++traffic().calls;
}

CallInFlight::~CallInFlight() {
    --traffic().calls;
}

void bind_forks(nb::module_& module) {
    module.def("before_fork", wait_for_calls);
    module.def("after_fork_in_parent", [] { --traffic().forks; });
    module.def("after_fork_in_child", [] { traffic() = {}; });
}

}  // namespace lexatlas
