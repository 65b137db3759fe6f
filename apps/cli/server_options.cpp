#include "apps/cli/server_options.hpp"

#include <fmt/format.h>

#include <csignal>

#include "features/encoder/environment.hpp"

namespace lexatlas::cli {

void add_server_options(CommandLine& command_line, serve::ServerOptions& options) {
    options.token = variable({"LEXATLAS_TOKEN"}).value_or("");
    command_line.section("Server");
    command_line.option("port", "N", fmt::format("0 takes a free one; default: {}", options.port),
                        [&](const Value& value) { options.port = value.count(0, UINT16_MAX); });
    command_line.option("host", "ADDRESS", "default: 127.0.0.1; any but loopback needs a token",
                        [&](const Value& value) { options.host = value.text; });
    command_line.option("token", "TEXT", "what clients must show; default: $LEXATLAS_TOKEN",
                        [&](const Value& value) { options.token = value.text; });
    command_line.option("allow-host", "LIST", "other names by which clients reach the server",
                        [&](const Value& value) {
                            for (const Value& name : value.list())
                                options.allowed_hosts.push_back(name.text);
                        });
    command_line.option("max-body", "SIZE", "of a request; default: 8M",
                        [&](const Value& value) { options.max_body = value.bytes(); });
    command_line.option("timeout", "SECONDS", "for a client that stalls; default: 10",
                        [&](const Value& value) {
                            constexpr double day = 86'400;
                            options.timeout = std::min(value.positive(), day);
                        });
}

void announce_and_run(serve::Server& server) {
    // Whoever read the URL may have closed the pipe, and a later message must not end the server.
    std::signal(SIGPIPE, SIG_IGN);
    print(server.url() + '\n');
    server.run();
}

}  // namespace lexatlas::cli
