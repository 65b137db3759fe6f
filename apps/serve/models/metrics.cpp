#include "apps/serve/models/metrics.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

namespace lexatlas::serve {
namespace {

std::size_t resident_bytes() {
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

void Tallies::add_request(std::size_t size, double duration) {
    ++requests;
    documents += size;
    seconds += duration;
    for (std::size_t i = 0; i < bounds.size(); ++i)
        within_bound.at(i) += duration <= bounds.at(i) ? 1 : 0;
}

std::string metrics_text(const Traffic& traffic, std::span<const Tallies> models) {
    std::string text;
    const auto out = std::back_inserter(text);
    const auto open = [&](std::string_view name, std::string_view type, std::string_view help) {
        fmt::format_to(out, "# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
    };
    // A model's name has no control character, so JSON's escapes are Prometheus' too.
    const auto per_model = [&](std::string_view name, auto member, std::string_view help) {
        open(name, name.ends_with("_total") ? "counter" : "gauge", help);
        for (const Tallies& model : models)
            fmt::format_to(out, "{}{{model={}}} {}\n", name, json_string(model.model),
                           model.*member);
    };
    open("lexatlas_responses_total", "counter", "HTTP responses.");
    for (const auto& [status, count] : traffic.responses)
        fmt::format_to(out, "lexatlas_responses_total{{status=\"{}\"}} {}\n", status, count);
    open("lexatlas_connections", "gauge", "Open connections.");
    fmt::format_to(out, "lexatlas_connections {}\n", traffic.connections);
    per_model("lexatlas_requests_total", &Tallies::requests, "Requests that a model has answered.");
    per_model("lexatlas_documents_total", &Tallies::documents, "The documents in them.");
    per_model("lexatlas_batches_total", &Tallies::batches, "The batches that they were joined in.");
    per_model("lexatlas_waiting_requests", &Tallies::waiting, "Requests in the queue.");
    per_model("lexatlas_reloads_total", &Tallies::reloads, "Replaced models that were taken up.");
    per_model("lexatlas_failed_reloads_total", &Tallies::failed_reloads, "Those that were not.");
    open("lexatlas_request_seconds", "histogram", "From joining the queue to the answer.");
    for (const Tallies& model : models) {
        const std::string label = "model=" + json_string(model.model);
        for (std::size_t i = 0; i < Tallies::bounds.size(); ++i) {
            fmt::format_to(out, "lexatlas_request_seconds_bucket{{{},le=\"{}\"}} {}\n", label,
                           Tallies::bounds.at(i), model.within_bound.at(i));
        }
        fmt::format_to(out,
                       "lexatlas_request_seconds_bucket{{{0},le=\"+Inf\"}} {1}\n"
                       "lexatlas_request_seconds_sum{{{0}}} {2}\n"
                       "lexatlas_request_seconds_count{{{0}}} {1}\n",
                       label, model.requests, model.seconds);
    }
    open("process_resident_memory_bytes", "gauge", "Resident memory size in bytes.");
    fmt::format_to(out, "process_resident_memory_bytes {}\n", resident_bytes());
    return text;
}

}  // namespace lexatlas::serve
