#pragma once

#include "apps/serve/http/server.hpp"

namespace lexatlas::serve {

/// The headers that say who is asking. Each is empty if it was not sent.
struct Credentials {
    std::string_view host;
    std::string_view origin;
    std::string_view fetch_site;
    std::string_view fetch_mode;
    std::string_view authorization;
    std::string_view cookie;
};

/// Keeps out other sites' pages, and whoever lacks the token.
class Guard {
public:
    /// Throws if a server that is not on loopback has no token.
    Guard(const ServerOptions& options, bool on_loopback);

    /// What to answer in place of the handler, if anything. A browser that brings the token in its
    /// address is given a cookie, and sent on without it.
    [[nodiscard]] std::optional<Response> check(const Request& request,
                                                const Credentials& credentials) const;

private:
    [[nodiscard]] bool is_own_name(const std::string& name) const;
    [[nodiscard]] bool is_own_page(const Request& request, const Credentials& credentials) const;
    [[nodiscard]] bool is_token(std::string_view given) const;
    [[nodiscard]] bool has_token(const Credentials& credentials) const;

    bool on_loopback_;
    std::string token_;
    std::string cookie_;  ///< Its name, and "=".
    std::vector<std::string> own_names_;
    std::vector<std::string> allowed_hosts_;
};

}  // namespace lexatlas::serve
