#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/json_members.hpp"

namespace lexatlas::serve {

using Pairs = std::vector<std::pair<std::string, std::string>>;

struct Request {
    std::string method{};
    std::string path{};
    Pairs query{};
    std::string body{};

    /// From a target such as "/a%20b?top=3", whose parts it decodes.
    static Request of(std::string_view method, std::string_view target);

    [[nodiscard]] std::optional<std::string> parameter(std::string_view name) const;
    /// Those of the body. It throws the cause if that is not a JSON object, or breaks the rules, or
    /// has so many values that they would take many times its size.
    [[nodiscard]] Json::Object members(MemberRules rules = {}) const;
};

struct Response {
    int status = 200;
    std::string type = "application/json";
    std::string body{};
    Pairs headers{};

    static Response json(const Json& value) { return {.body = value.dump() + '\n'}; }
    static Response html(std::string page);
    /// {"error": cause}.
    static Response failure(int status, std::string_view cause);
    /// A `Refusal` has its own status. Any other `Error` is one that the client can act on, and
    /// gives 400. The rest give 500, or 503 if memory ran out.
    static Response failure(const std::exception_ptr& error);
};

/// An error with its HTTP status.
class Refusal : public Error {
public:
    Refusal(int status, const std::string& cause) : Error(cause), status_(status) {}
    [[nodiscard]] int status() const { return status_; }

private:
    int status_;
};

using Handler = std::function<Response(const Request&)>;
/// To be called once, on any thread.
using Reply = std::function<void(Response)>;
using DeferredHandler = std::function<void(Request, Reply)>;

}  // namespace lexatlas::serve
