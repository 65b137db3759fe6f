#include "apps/serve/http/messages.hpp"

#include <algorithm>
#include <charconv>

#include "core/strings.hpp"
#include "corpora/io/text.hpp"

namespace lexatlas::serve {
namespace {

/// `plus` is what a + stands for.
std::string percent_decoded(std::string_view text, char plus) {
    std::string decoded;
    for (std::size_t i = 0; i < text.size(); ++i) {
        unsigned char byte = 0;
        if (text[i] == '%' && i + 2 < text.size() &&
            std::from_chars(&text[i + 1], text.data() + i + 3, byte, 16).ptr ==
                text.data() + i + 3) {
            decoded += static_cast<char>(byte);
            i += 2;
        } else {
            decoded += text[i] == '+' ? plus : text[i];
        }
    }
    repair_utf8(decoded);
    return decoded;
}

/// What comes before and after the first `mark`.
std::pair<std::string_view, std::string_view> around(std::string_view text, char mark) {
    const std::size_t at = text.find(mark);
    return {text.substr(0, at), at == npos ? "" : text.substr(at + 1)};
}

}  // namespace

Request Request::of(std::string_view method, std::string_view target) {
    const auto [path, query] = around(target, '?');
    Request request{.method = std::string(method), .path = percent_decoded(path, '+')};
    for (const std::string_view item : split(query, '&')) {
        if (const auto [name, value] = around(item, '='); !name.empty())
            request.query.emplace_back(percent_decoded(name, ' '), percent_decoded(value, ' '));
    }
    return request;
}

std::optional<std::string> Request::parameter(std::string_view name) const {
    const auto found = std::ranges::find(query, name, &Pairs::value_type::first);
    return found == query.end() ? std::nullopt : std::optional(found->second);
}

Json::Object Request::members(MemberRules rules) const {
    constexpr std::size_t always_allowed = 1'000'000;
    rules.most_values = std::min(rules.most_values, std::max(always_allowed, body.size() / 8));
    std::string text = body;
    repair_utf8(text);
    return parse_members(std::move(text), rules);
}

Response Response::html(std::string page) {
    return {.type = "text/html; charset=utf-8", .body = std::move(page)};
}

Response Response::failure(int status, std::string_view cause) {
    std::string text(cause);
    repair_utf8(text);
    Response response = json(Json::Object{{"error", std::move(text)}});
    response.status = status;
    if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
    if (status == 503) response.headers.emplace_back("Retry-After", "1");
    return response;
}

Response Response::failure(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const Refusal& refusal) {
        return failure(refusal.status(), refusal.what());
    } catch (const TooMuchJson& excess) {
        return failure(413, std::string(excess.what()) + "; send fewer at a time");
    } catch (const DeviceError& fault) {
        return failure(500, fault.what());
    } catch (const Error& mistake) {
        return failure(400, mistake.what());
    } catch (const std::bad_alloc&) {
        return failure(503, "out of memory; try again");
    } catch (const std::exception& fault) {
        return failure(500, fault.what());
    }
}

}  // namespace lexatlas::serve
