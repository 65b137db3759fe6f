#include "apps/label/routes.hpp"

#include <fmt/format.h>

#include <set>

#include "views/pages.hpp"

namespace lexatlas::label {
namespace {

using serve::Request;
using serve::Response;

/// As `train` will read it.
std::string class_name(const Json& given) {
    constexpr std::size_t longest = 300;
    const std::string_view typed = trim(given.text());
    const auto is_control = [](unsigned char c) { return c < ' '; };
    if (typed.empty() || typed.size() > longest || std::ranges::any_of(typed, is_control))
        throw Error(fmt::format("a class's name is one line of 1 to {} bytes", longest));
    std::string name;
    append_labels(typed, std::nullopt, name);
    if (name.empty() || std::ranges::any_of(name, is_control)) {
        throw Error(fmt::format(R"(`train` would read "{}" as {}; choose another name)",
                                printable(typed), name.empty() ? "no label" : "a list of labels"));
    }
    return name;
}

std::vector<std::string> labels_in(const Json& body) {
    constexpr std::size_t most = 100;
    const Json::Array& given = body["labels"].items();
    if (given.empty() || given.size() > most)
        throw Error(fmt::format("a document takes 1 to {} labels", most));
    std::vector<std::string> names;
    std::ranges::transform(given, std::back_inserter(names), class_name);
    return names;
}

}  // namespace

Routes::Routes(Workbench& workbench, const Corpus& corpus)
    : workbench_(workbench), corpus_(corpus), fingerprint_(corpus.fingerprint()), finder_(corpus) {}

Json Routes::body_of(const Request& request) const {
    Json body = request.members();
    if (body["session"].text() != fingerprint_)
        throw serve::Refusal(409, "the server has other documents now; load the page again");
    return body;
}

Index Routes::document_of(const Json& number) const {
    if (number.count() >= corpus_.size())
        throw Error(fmt::format("there is no document {}", number.count()));
    return number.count();
}

std::vector<Index> Routes::chosen_in(const Json& body) {
    const Json* query = body.find("query");
    std::set<Index> listed;
    for (const Json& number : body[query ? "except" : "documents"].items())
        listed.insert(document_of(number));
    if (!query) return {listed.begin(), listed.end()};
    std::vector<Index> found = finder_.find(*query, workbench_.sheet());
    std::erase_if(found, [&](Index d) { return listed.contains(d); });
    return found;
}

Response Routes::state(std::optional<Index> shown, bool reviewing) {
    // In this order, a state that is not busy has the card that the latest model would choose.
    Json::Object state = workbench_.progress();
    if (!shown) shown = reviewing ? workbench_.next_doubt() : workbench_.next();
    state.emplace_back("session", fingerprint_);
    state.emplace_back("card", shown ? workbench_.card(*shown) : Json());
    return Response::json(std::move(state));
}

void Routes::add_command(serve::Server& server, const std::string& path, Command command) {
    server.on("POST", path, [this, command = std::move(command)](const Request& request) {
        const Json body = body_of(request);
        const bool reviewing = body.find("reviewing") != nullptr && body["reviewing"].flag();
        return state(command(body), reviewing);
    });
}

void Routes::add_to(serve::Server& server) {
    server.on("GET", "/", [](const Request&) { return Response::html(std::string(label_page)); });
    server.on("GET", "/health",
              [](const Request&) { return Response::json(Json::Object{{"status", "ok"}}); });
    server.on("GET", "/state", [this](const Request& request) {
        return state(std::nullopt, request.parameter("reviewing") == "true");
    });
    server.on("POST", "/search", [this](const Request& request) {
        return Response::json(finder_.results(body_of(request)["query"], workbench_.sheet()));
    });

    const auto add_step = [&](const std::string& path, auto step) {
        add_command(server, path, [step](const Json& body) {
            step(body);
            return std::nullopt;
        });
    };
    add_command(server, "/show", [this](const Json& body) {
        const Json* document = body.find("document");
        return document ? std::optional(document_of(*document)) : std::nullopt;
    });
    add_command(server, "/undo", [this](const Json&) { return workbench_.undo(); });
    add_step("/label", [this](const Json& body) {
        workbench_.label(document_of(body["document"]), labels_in(body));
    });
    add_step("/bulk",
             [this](const Json& body) { workbench_.label_all(chosen_in(body), labels_in(body)); });
    add_step("/skip", [this](const Json& body) { workbench_.skip(document_of(body["document"])); });
    add_step("/add", [this](const Json& body) { workbench_.add_class(class_name(body["name"])); });
    add_step("/rename", [this](const Json& body) {
        workbench_.rename_class(body["name"].text(), class_name(body["to"]));
    });
    add_step("/remove",
             [this](const Json& body) { workbench_.rename_class(body["name"].text(), ""); });
}

}  // namespace lexatlas::label
