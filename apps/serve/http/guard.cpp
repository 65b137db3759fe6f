#include "apps/serve/http/guard.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/strings.hpp"

namespace lexatlas::serve {
namespace {

/// "Example.org:80" gives "example.org", and "[::1]:80" gives "::1".
std::string name_in(std::string_view authority) {
    if (authority.starts_with('['))
        return ascii_lower(authority.substr(1, authority.find(']') - 1));
    return ascii_lower(authority.substr(0, authority.find(':')));
}

bool is_address(const std::string& name) {
    in6_addr address{};
    return inet_pton(AF_INET, name.c_str(), &address) == 1 ||
           inet_pton(AF_INET6, name.c_str(), &address) == 1;
}

std::string machine_name() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return ascii_lower(name.data());
}

}  // namespace

Guard::Guard(const ServerOptions& options, bool on_loopback)
    : on_loopback_(on_loopback),
      token_(options.token),
      // Servers on one host share their cookies, whatever their ports.
      cookie_(fmt::format("lexatlas_{}=", options.port)),
      own_names_{"localhost", "127.0.0.1", "::1", ascii_lower(options.host)} {
    if (!on_loopback && token_.empty()) {
        throw UsageError(fmt::format(
            "--host {}: other machines could reach it, so it needs a token; set LEXATLAS_TOKEN, or "
            "give --token",
            printable(options.host)));
    }
    const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("-._~+/=").find(static_cast<char>(c)) != npos;
    };
    if (!std::ranges::all_of(token_, is_plain))
        throw UsageError("a token may hold only letters, digits and - . _ ~ + / =");
    if (!on_loopback) own_names_.push_back(machine_name());
    for (const std::string& host : options.allowed_hosts) {
        allowed_hosts_.push_back(name_in(host));
        own_names_.push_back(name_in(host));
    }
}

/// A site can point a name of its own at this machine, and its pages then count as ours. It cannot
/// do that with an address.
bool Guard::is_own_name(const std::string& name) const {
    return std::ranges::count(own_names_, name) > 0 || (!on_loopback_ && is_address(name));
}

bool Guard::is_own_page(const Request& request, const Credentials& credentials) const {
    if (credentials.origin.empty()) {
        // Browsers send none with an image or a script. Following a link here is harmless.
        return !credentials.fetch_site.ends_with("-site") ||
               (request.method == "GET" && credentials.fetch_mode == "navigate");
    }
    const std::size_t scheme = credentials.origin.find("://");
    if (scheme == npos) return false;
    const std::string_view authority = credentials.origin.substr(scheme + 3);
    return ascii_lower(authority) == ascii_lower(credentials.host) ||
           std::ranges::count(allowed_hosts_, name_in(authority)) > 0;
}

/// Its time does not tell how much of the token was right.
bool Guard::is_token(std::string_view given) const {
    std::size_t difference = given.size() ^ token_.size();
    for (std::size_t i = 0; i < given.size(); ++i)
        difference |= static_cast<unsigned char>(given[i] ^ token_[i % token_.size()]);
    return difference == 0;
}

bool Guard::has_token(const Credentials& credentials) const {
    constexpr std::string_view scheme = "bearer ";
    if (ascii_lower(credentials.authorization.substr(0, scheme.size())) == scheme)
        return is_token(trim(credentials.authorization.substr(scheme.size())));
    return std::ranges::any_of(split(credentials.cookie, ';'), [&](std::string_view cookie) {
        return trim(cookie).starts_with(cookie_) && is_token(trim(cookie).substr(cookie_.size()));
    });
}

std::optional<Response> Guard::check(const Request& request, const Credentials& credentials) const {
    if (credentials.host.empty()) return Response::failure(400, "the request has no Host header");
    if (const std::string name = name_in(credentials.host); !is_own_name(name)) {
        return Response::failure(
            403,
            fmt::format("\"{}\" is not a name of this server; if it is, give it to --allow-host",
                        printable(name)));
    }
    if (!is_own_page(request, credentials))
        return Response::failure(403, "pages of other sites may not use this server");
    if (token_.empty() || request.path == "/health") return std::nullopt;

    std::string in_address = request.parameter("token").value_or("");
    std::ranges::replace(in_address, ' ', '+');
    if (request.method == "GET" && request.path == "/" && is_token(in_address)) {
        return Response{
            .status = 303,
            .headers = {{"Location", "/"},
                        {"Set-Cookie", cookie_ + token_ + "; Path=/; HttpOnly; SameSite=Lax"}}};
    }
    if (has_token(credentials)) return std::nullopt;
    return Response::failure(401,
                             "the token is missing or wrong; send \"Authorization: Bearer TOKEN\", "
                             "or in a browser open /?token=TOKEN");
}

}  // namespace lexatlas::serve
