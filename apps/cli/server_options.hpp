#pragma once

#include "apps/cli/command_line.hpp"
#include "apps/serve/http/server.hpp"

namespace lexatlas::cli {

/// The port that `options` has is the default. The token's is LEXATLAS_TOKEN.
void add_server_options(CommandLine& command_line, serve::ServerOptions& options);

/// Prints the URL, which must be the first line of standard output, and serves until stopped.
void announce_and_run(serve::Server& server);

}  // namespace lexatlas::cli
