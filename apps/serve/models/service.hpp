#pragma once

#include "apps/serve/models/watched_model.hpp"

namespace lexatlas::serve {

/// What `serve` puts on a server: the models' routes, /health, /metrics and /openapi.json.
class Service {
public:
    Service(std::span<const ModelSource> sources, ServiceOptions options, Server& server,
            Journal& journal);

private:
    /// The one that is named, or else the first of its kind.
    WatchedModel& choose(const Json* name, bool map);
    void ask(const Request& request, bool map, Reply reply);
    [[nodiscard]] Json describe() const;
    void watch(const std::stop_token& stop);

    ServiceOptions options_;
    std::list<WatchedModel> models_;
    std::jthread watcher_;
};

}  // namespace lexatlas::serve
