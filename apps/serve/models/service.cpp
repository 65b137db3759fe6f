#include "apps/serve/models/service.hpp"

#include <fmt/format.h>

#include "apps/serve/models/openapi.hpp"

namespace lexatlas::serve {

Service::Service(std::span<const ModelSource> sources, ServiceOptions options, Server& server,
                 Journal& journal)
    : options_(std::move(options)) {
    for (const ModelSource& source : sources) {
        if (std::ranges::count(sources, source.name, &ModelSource::name) > 1) {
            throw UsageError(
                fmt::format("two models are called \"{}\"; give each as NAME=PATH", source.name));
        }
        const WatchedModel& model = models_.emplace_back(source, options_, journal);
        journal.note(fmt::format("{}: POST /{}, as \"{}\"", source.path.string(),
                                 model.current()->is_map() ? "place" : "predict", source.name));
    }
    for (const bool map : {false, true}) {
        server.on_deferred("POST", map ? "/place" : "/predict",
                           [this, map](const Request& request, Reply reply) {
                               ask(request, map, std::move(reply));
                           });
    }
    const auto get = [&](const std::string& path, const std::function<Response()>& make) {
        server.on_deferred("GET", path,
                           [make](const Request&, const Reply& reply) { reply(make()); });
    };
    get("/health", [] { return Response::json(Json::Object{{"status", "ok"}}); });
    for (const char* path : {"/", "/models"})
        get(path, [this] { return Response::json(describe()); });
    get("/openapi.json",
        [text = openapi_text(options_.max_batch)] { return Response{.body = text}; });
    get("/metrics", [this, &server] {
        std::vector<Tallies> tallies;
        for (const WatchedModel& model : models_) tallies.push_back(model.tallies());
        return Response{.type = "text/plain; version=0.0.4; charset=utf-8",
                        .body = metrics_text(server.traffic(), tallies)};
    });
    watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

WatchedModel& Service::choose(const Json* name, bool map) {
    const std::string wanted = name == nullptr || name->is_null() ? "" : name->text();
    std::vector<std::string> names;
    for (WatchedModel& model : models_) {
        if (model.current()->is_map() != map) continue;
        if (wanted.empty() || wanted == model.name()) return model;
        names.push_back(model.name());
    }
    if (names.empty()) {
        throw Refusal(404, map ? "no map is served here; use /predict"
                               : "no classifier is served here; use /place");
    }
    throw Refusal(404, fmt::format("there is no model \"{}\" among {}", printable(wanted),
                                   quoted_list(names)));
}

void Service::ask(const Request& request, bool map, Reply reply) {
    const Json members = members_of(request, options_.max_batch);
    WatchedModel& watched = choose(members.find("model"), map);
    std::shared_ptr<LoadedModel> model = watched.current();
    Question question = model->read(members);
    watched.queue().add(std::move(model), std::move(question), request.body.size(),
                        std::move(reply));
}

Json Service::describe() const {
    Json::Array list;
    for (const WatchedModel& watched : models_) {
        const std::shared_ptr<const LoadedModel> model = watched.current();
        list.emplace_back(Json::Object{{"name", watched.name()},
                                       {"path", model->is_map() ? "/place" : "/predict"},
                                       {"reloads", watched.tallies().reloads},
                                       {"model", model->describe()}});
    }
    return Json::Object{{"models", std::move(list)}};
}

/// Polling sees every way of replacing a model: a rename, a copy, a new folder, a changed link.
void Service::watch(const std::stop_token& stop) {
    constexpr std::chrono::milliseconds interval{100};
    while (!stop.stop_requested()) {
        for (WatchedModel& model : models_) model.refresh();
        std::this_thread::sleep_for(interval);
    }
}

}  // namespace lexatlas::serve
