#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "apps/serve/http/messages.hpp"

namespace lexatlas::serve {

struct ServerOptions {
    std::string host = "127.0.0.1";
    std::uint16_t port = 8080;  ///< 0: any that is free.
    /// What every request but /health must show. Any host but loopback needs one.
    std::string token{};
    /// Further names by which clients reach the server.
    std::vector<std::string> allowed_hosts{};
    std::size_t max_body = std::size_t{8} << 20;
    /// How many seconds a client may keep the server waiting.
    double timeout = 10;
};

struct Traffic {
    std::size_t connections = 0;
    std::map<int, std::uint64_t> responses{};  ///< By status.
};

/// HTTP/1.1. One thread does all reading and writing and never waits for a client, so a slow one
/// costs only its socket. Handlers see only requests that are whole, and have passed the `Guard`.
class Server {
public:
    /// Listens from here on, and takes over SIGTERM, SIGINT and SIGHUP.
    explicit Server(const ServerOptions& options);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server();

    /// These handlers run one at a time on a thread of their own, so they may take long and need no
    /// lock against each other. What they throw becomes `Response::failure`.
    void on(const std::string& method, const std::string& path, Handler handler);
    /// These run on the network's thread, and so must not wait: they reply, throw, or hand the
    /// reply to another thread.
    void on_deferred(const std::string& method, const std::string& path, DeferredHandler handler);

    /// Such as "http://127.0.0.1:8080".
    [[nodiscard]] std::string url() const;
    /// For deferred handlers only.
    [[nodiscard]] Traffic traffic() const;

    /// Serves until one of those signals, and returns once the requests under way are answered.
    void run();

private:
    class Network;
    std::unique_ptr<Network> network_;
};

}  // namespace lexatlas::serve
