#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lexatlas {

struct HttpReply {
    /// Why the exchange broke off, in words that name no host. Empty if it did not.
    std::string failure{};
    long status = 0;
    /// By their names in lower case.
    std::map<std::string, std::string> headers{};
    /// The absolute address that a redirect names.
    std::string redirect{};

    [[nodiscard]] std::string header(const std::string& name) const {
        const auto found = headers.find(name);
        return found == headers.end() ? "" : found->second;
    }
};

/// Its functions may throw, which ends the exchange.
struct HttpRequest {
    std::string url{};
    std::vector<std::string> headers{};
    /// A file of trusted certificates, or empty for the host's.
    std::string certificates{};
    /// For how many seconds the server may be silent.
    long patience = 0;
    /// Takes the body, piece by piece. Without it the request is a HEAD.
    std::function<void(long status, std::string_view bytes)> receive{};
    /// Called at least once a second.
    std::function<void()> pulse{};
};

/// An HTTP client that keeps its connections open, and follows no redirect by itself.
class Http {
public:
    virtual ~Http() = default;
    virtual HttpReply send(const HttpRequest& request) = 0;
};

/// What the HTTP module exports as `lexatlas_http`. The caller owns the result.
using MakeHttp = Http*();

}  // namespace lexatlas
