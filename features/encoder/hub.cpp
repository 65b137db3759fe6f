#include "features/encoder/hub.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "core/modules.hpp"
#include "core/parallel.hpp"
#include "core/strings.hpp"
#include "features/encoder/digest.hpp"
#include "features/encoder/environment.hpp"
#include "features/encoder/hub_cache.hpp"

namespace lexatlas {
namespace {

constexpr std::string_view or_a_folder = "or give a folder that holds the model";

bool hub_is_forbidden() {
    const std::string value =
        ascii_lower(variable({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"}).value_or(""));
    return value == "1" || value == "on" || value == "yes" || value == "true";
}

std::string hub_token() {
    std::string token = variable({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}).value_or("");
    if (token.empty()) {
        const std::optional<Path> file = path_variable({"HF_TOKEN_PATH"});
        // A cache that is named outright needs no home folder.
        if (file || variable({"HF_HOME", "XDG_CACHE_HOME", "HOME"})) {
            std::ifstream(file ? *file : hub_home() / "token") >> token;
        }
    }
    std::erase_if(token, [](unsigned char c) { return c <= ' '; });
    return token;
}

long seconds_in(const char* name, std::uint64_t usual) {
    const std::uint64_t seconds = parse_count(variable({name}).value_or("")).value_or(usual);
    return static_cast<long>(std::clamp<std::uint64_t>(seconds, 1, 3600));
}

/// The scheme, host and port.
std::string_view origin_of(std::string_view url) {
    return url.substr(0, url.find('/', url.find("://") + 3));
}

std::string bare_etag(std::string etag) {
    if (etag.starts_with("W/")) etag.erase(0, 2);
    std::erase(etag, '"');
    return etag;
}

}  // namespace

Hub::Hub(std::string model)
    : model_(std::move(model)),
      endpoint_(variable({"HF_ENDPOINT"}).value_or("https://huggingface.co")),
      token_(hub_token()) {
    if (hub_is_forbidden()) {
        throw HubError(
            fmt::format("{}: is not in the cache, and HF_HUB_OFFLINE (or "
                        "TRANSFORMERS_OFFLINE) forbids a download; unset it for one run, {}",
                        model_, or_a_folder));
    }
    if (!endpoint_.starts_with("https://") && !endpoint_.starts_with("http://")) {
        throw HubError("HF_ENDPOINT: is no web address; begin it with https://, or unset it");
    }
    while (endpoint_.ends_with('/')) endpoint_.pop_back();
    try {
        http_.reset(reinterpret_cast<MakeHttp*>(load_module("http", "lexatlas_http"))());
    } catch (const DeviceError& error) {
        throw HubError(
            fmt::format("{}: a download needs libcurl ({}); install it, as with "
                        "`apt install libcurl4 ca-certificates`, {}",
                        model_, error.what(), or_a_folder));
    }
}

std::string Hub::address(const std::string& commit, const std::string& file) const {
    std::string url =
        fmt::format("{}/{}/resolve/{}/", endpoint_, model_, commit.empty() ? "main" : commit);
    for (const char c : file) {
        if (c == '/' || is_hub_letter(c)) {
            url += c;
        } else {
            url += fmt::format("%{:02X}", static_cast<unsigned char>(c));
        }
    }
    return url;
}

HttpReply Hub::follow(HttpRequest request, const std::function<bool(const HttpReply&)>& suffices) {
    constexpr int most_redirects = 10;
    request.certificates = variable({"CURL_CA_BUNDLE", "SSL_CERT_FILE"}).value_or("");
    request.pulse = stop_if_asked;
    const std::size_t common_headers = request.headers.size();
    for (int redirects = 0; redirects <= most_redirects; ++redirects) {
        request.headers.resize(common_headers);
        if (!token_.empty() && origin_of(request.url) == origin_of(endpoint_)) {
            request.headers.push_back("Authorization: Bearer " + token_);
        }
        HttpReply reply = http_->send(request);
        if (!reply.failure.empty() || suffices(reply) || reply.redirect.empty()) return reply;
        if (!reply.redirect.starts_with("https://") &&
            !(reply.redirect.starts_with("http://") && endpoint_.starts_with("http://"))) {
            return {.failure = "it redirects to an address that is not HTTPS"};
        }
        request.url = reply.redirect;
    }
    return {.failure = "it redirects without end"};
}

void Hub::refuse_name(const std::string& commit) const {
    throw HubError(fmt::format(
        "{}: is no folder, and the hub shows no such model{}; check the spelling (owner/name), and "
        "for a private or gated model {} HF_TOKEN",
        model_, commit.empty() ? "" : " at commit " + commit, token_.empty() ? "set" : "check"));
}

HubEntry Hub::describe(const std::string& commit, const std::string& file) {
    // The hub describes a large file in its redirect to the host that stores it.
    HubEntry entry;
    const auto suffices = [&](const HttpReply& reply) {
        if (entry.commit.empty()) entry.commit = reply.header("x-repo-commit");
        return !entry.commit.empty() && reply.headers.contains("x-linked-etag");
    };
    const HttpReply reply =
        follow({.url = address(commit, file), .patience = seconds_in("HF_HUB_ETAG_TIMEOUT", 10)},
               suffices);
    if (!reply.failure.empty()) {
        throw HubError(fmt::format(
            "{}: {} is not in the cache, and the hub cannot be reached ({}); check the network, "
            "https_proxy, HF_ENDPOINT and CURL_CA_BUNDLE, {}",
            model_, printable(file), reply.failure, or_a_folder));
    }
    const std::string code = reply.header("x-error-code");
    const bool missing = reply.status == 404 && (code.empty() || code == "EntryNotFound");
    if (!missing && (reply.status == 401 || reply.status == 403 || reply.status == 404)) {
        refuse_name(commit);
    }
    if (!missing && reply.status >= 400) {
        throw HubError(fmt::format("{}: the hub answers with status {}; try again later, {}",
                                   model_, reply.status, or_a_folder));
    }
    if (missing && entry.commit.empty()) return entry;

    if (!missing) {
        const bool linked = reply.headers.contains("x-linked-etag");
        entry.digest = bare_etag(reply.header(linked ? "x-linked-etag" : "etag"));
        entry.size = parse_count(reply.header("x-linked-size"));
        if (!entry.size && reply.status == 200) {
            entry.size = parse_count(reply.header("content-length"));
        }
    }
    if (!is_git_name(entry.commit) ||
        !(missing || is_git_name(entry.digest) || is_sha256(entry.digest))) {
        throw HubError(
            fmt::format("{}: the server gives no commit and digest for {}, as the hub "
                        "would; check HF_ENDPOINT and https_proxy, {}",
                        model_, printable(file), or_a_folder));
    }
    if (!commit.empty() && entry.commit != commit) refuse_name(commit);
    return entry;
}

std::string Hub::read(const std::string& commit, const std::string& file, std::size_t offset,
                      const Sink& sink) {
    std::size_t received = 0;
    HttpRequest request{.url = address(commit, file),
                        .patience = seconds_in("HF_HUB_DOWNLOAD_TIMEOUT", 30)};
    if (offset > 0) request.headers.push_back(fmt::format("Range: bytes={}-", offset));
    request.receive = [&](long status, std::string_view bytes) {
        if (status != 200 && status != 206) return;
        sink((status == 206 ? offset : 0) + received, bytes);
        received += bytes.size();
    };
    const HttpReply reply = follow(request, [](const HttpReply& /*reply*/) { return false; });
    // 416 says that nothing lies beyond the offset.
    const bool whole = reply.status == 200 || reply.status == 206 || reply.status == 416;
    return whole || !reply.failure.empty() ? reply.failure : fmt::format("status {}", reply.status);
}

}  // namespace lexatlas
