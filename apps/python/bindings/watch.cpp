#include "apps/python/bindings/bindings.hpp"

namespace lexatlas {

Watch::Watch(RunSettings& run) {
    run.stop = stop_.get_token();
    run.on_message = [this](std::string_view line) { messages_.emplace_back(line); };
    run.on_progress = [this](const TaskProgress& progress) {
        const std::scoped_lock lock(mutex_);
        progress_ = progress;
    };
}

TaskProgress Watch::latest() {
    const std::scoped_lock lock(mutex_);
    return progress_;
}

void Watch::wait(const std::function<std::future_status(std::chrono::milliseconds)>& wait_for) {
    const auto ends_soon = [&] {
        const nb::gil_scoped_release release;
        return wait_for(std::chrono::milliseconds(20)) == std::future_status::ready;
    };
    if (ends_soon()) return;
    nb::object bar;
    std::exception_ptr raised;
    try {
        bar = nb::module_::import_("lexatlas._progress").attr("Bar")();
        while (!ends_soon()) {
            if (PyErr_CheckSignals() != 0) throw nb::python_error();
            const auto [task, done, unit, share] = latest();
            bar.attr("show")(task, done, unit, share);
        }
    } catch (...) {
        raised = std::current_exception();
        stop_.request_stop();
        while (!ends_soon()) {
        }
    }
    if (bar.is_valid()) bar.attr("close")();
    if (raised) std::rethrow_exception(raised);
}

}  // namespace lexatlas
